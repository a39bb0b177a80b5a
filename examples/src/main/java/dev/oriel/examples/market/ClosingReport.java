package dev.oriel.examples.market;

import dev.oriel.examples.market.Status.Word;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** What the services have counted, across all their restarts, once the feed is closed. */
final class ClosingReport {
    private static final int BAR_WIDTH = 40;

    private ClosingReport() {}

    static void checkAndPrint(Book book, Status status, int readers) {
        long published =
                IntStream.range(0, Book.INSTRUMENTS).mapToLong(book::version).sum();
        System.out.printf("publisher: starts %d, quotes %d%n", status.get(Publisher.RANK, Word.STARTS), published);
        long[] histogram = new long[Status.BUCKETS];
        for (int reader = 1; reader <= readers; reader++) {
            status.awaitAtLeast(reader, Word.CLOSING_TOTAL, 1);
            long bad = status.get(reader, Word.BAD);
            long total = status.get(reader, Word.CLOSING_TOTAL);
            if (bad != 0 || total != published) {
                throw new IllegalStateException("Reader " + reader + " saw " + bad
                        + " torn or outdated quotes, and a closing book of " + total + " quotes out of " + published);
            }
            System.out.printf(
                    "reader %d: starts %d, outages %d, quotes %d%n",
                    reader,
                    status.get(reader, Word.STARTS),
                    status.get(reader, Word.OUTAGES),
                    status.get(reader, Word.READ));
            for (int bucket = 0; bucket < histogram.length; bucket++) {
                histogram[bucket] += status.latencies(reader, bucket);
            }
        }
        print(histogram);
        System.out.println("No reader saw a torn quote, and all agree on the closing book");
    }

    private static void print(long[] histogram) {
        long total = LongStream.of(histogram).sum();
        long sum = 0;
        System.out.println("Latency from publisher to reader, start-up included:");
        for (int bucket = 0; sum < total; bucket++) {
            sum += histogram[bucket];
            if (sum > 0) {
                System.out.printf(
                        "  under %10.2f us %9d %7.2f%% %s%n",
                        Math.scalb(1e-3, bucket), histogram[bucket], 100.0 * sum / total, "#".repeat((int)
                                        Math.ceilDiv(BAR_WIDTH * histogram[bucket], total)));
            }
        }
    }
}
