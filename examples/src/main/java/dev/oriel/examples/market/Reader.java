package dev.oriel.examples.market;

import dev.oriel.RankFailedException;
import dev.oriel.examples.market.Status.Word;

/**
 * Follows the feed until it closes. One that falls behind skips to the latest quotes, and never slows the publisher.
 */
final class Reader {
    private final Book book;
    private final Status status;
    private final int rank;
    private final long[] quote = new long[Quote.WORDS];
    private final long[] versions = new long[Book.INSTRUMENTS];

    Reader(Book book, Status status, int rank) {
        this.book = book;
        this.status = status;
        this.rank = rank;
    }

    void run() {
        long seen = status.get(Publisher.RANK, Word.FEED);
        while (seen != Publisher.CLOSED) {
            long announced = awaitFeed(seen);
            for (long sequence = Math.max(seen, announced - Book.INSTRUMENTS); sequence < announced; sequence++) {
                read(Publisher.instrumentOf(sequence));
                status.recordLatency(rank, System.nanoTime() - quote[Quote.SENT_NANOS]);
                status.increment(rank, Word.READ);
            }
            seen = announced;
        }
        status.set(rank, Word.CLOSING_TOTAL, readWholeBook());
    }

    private long awaitFeed(long seen) {
        try {
            return status.awaitChangeWhileUp(Publisher.RANK, Word.FEED, seen);
        } catch (RankFailedException publisherIsDown) {
            // The quotes are getting stale, and a trading system would say so now. But all can still be read.
            readWholeBook();
            status.increment(rank, Word.OUTAGES);
            return status.awaitChange(Publisher.RANK, Word.FEED, seen);
        }
    }

    /** Returns the sum of the versions. */
    private long readWholeBook() {
        long total = 0;
        for (int instrument = 0; instrument < Book.INSTRUMENTS; instrument++) {
            total += read(instrument);
        }
        return total;
    }

    private long read(int instrument) {
        long version = book.read(instrument, quote);
        if (!Quote.isWhole(quote, version) || version < versions[instrument]) {
            status.increment(rank, Word.BAD);
        }
        versions[instrument] = version;
        return version;
    }
}
