package dev.oriel.examples.market;

import dev.oriel.Communicator;
import dev.oriel.Comparison;
import dev.oriel.Op;
import dev.oriel.Window;
import java.time.Duration;

/**
 * Each service's counters and latency histogram. They lie in a named window, so they outlast the service's process.
 * A service's part is its {@link Word}s and then its histogram, whose bucket b counts latencies below 2^b ns.
 */
final class Status implements AutoCloseable {
    static final int BUCKETS = Long.SIZE;

    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final Word[] WORDS = Word.values();
    private static final int WORD_STRIDE = 16; // 128 bytes, so that words with different writers share no cache line
    private static final int HISTOGRAM = WORDS.length * WORD_STRIDE;

    enum Word {
        /** How often this service has been started. */
        STARTS,
        /** Of the publisher: how many quotes it has announced, or {@link Publisher#CLOSED}. */
        FEED,
        /** Of the publisher: what the drill wants of it. */
        ORDER,
        /** Of the publisher: 1 once it has stopped in the middle of a quote. */
        STALLED,
        /** Of a reader: how many quotes it has read. */
        READ,
        /** Of a reader: how many of those were torn, or older than one it had seen. */
        BAD,
        /** Of a reader: how often it has found the publisher dead, and read the whole book all the same. */
        OUTAGES,
        /** Of a reader: the sum of the book's versions after the close. */
        CLOSING_TOTAL
    }

    private final Window window;

    Status(Communicator comm) {
        window = Window.open(comm, "status", (long) (HISTOGRAM + BUCKETS) * Long.BYTES, Long.BYTES);
    }

    long get(int service, Word word) {
        return window.fetchAndOpLong(service, disp(word), 0, Op.NO_OP);
    }

    /** Sets a word, and wakes those who wait for it. */
    void set(int service, Word word, long value) {
        window.signal(service, disp(word), value, Op.REPLACE);
    }

    /** Counts a word up. It wakes nobody, which keeps system calls off a reader's path. */
    void increment(int service, Word word) {
        window.fetchAndOpLong(service, disp(word), 1, Op.SUM);
    }

    /** Waits for a word to change, and returns it. Throws {@code RankFailedException} if its service is down. */
    long awaitChangeWhileUp(int service, Word word, long seen) {
        return window.awaitSignal(service, disp(word), Comparison.NE, seen, service, PATIENCE);
    }

    /** Waits for a word to change, even across a restart of its service, and returns it. */
    long awaitChange(int service, Word word, long seen) {
        return window.awaitSignal(service, disp(word), Comparison.NE, seen, Window.ANY_SOURCE, PATIENCE);
    }

    /** Waits until a service has been started so many times. */
    void awaitStart(int service, long starts) {
        window.awaitSignal(service, disp(Word.STARTS), Comparison.GE, starts, Window.ANY_SOURCE, PATIENCE);
    }

    /** Waits, for as long as the service is up and its word keeps changing, until that has reached the goal. */
    void awaitAtLeast(int service, Word word, long goal) {
        for (long seen = get(service, word); seen < goal; ) {
            seen = awaitChangeWhileUp(service, word, seen);
        }
    }

    void recordLatency(int service, long nanos) {
        window.fetchAndOpLong(service, HISTOGRAM + Long.SIZE - Long.numberOfLeadingZeros(nanos), 1, Op.SUM);
    }

    long latencies(int service, int bucket) {
        return window.fetchAndOpLong(service, HISTOGRAM + bucket, 0, Op.NO_OP);
    }

    @Override
    public void close() {
        window.close();
    }

    @SuppressWarnings("EnumOrdinal") // the declaration is the layout
    private static long disp(Word word) {
        return (long) word.ordinal() * WORD_STRIDE;
    }
}
