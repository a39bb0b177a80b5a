package dev.oriel.examples.market;

import java.util.random.RandomGenerator;

/** The words of a quote, which lives in a reusable {@code long[]}. Prices are in ticks. */
final class Quote {
    static final int BID = 0;
    static final int BID_SIZE = 1;
    static final int ASK = 2;
    static final int ASK_SIZE = 3;
    /** {@link System#nanoTime()}, which on Linux is one clock for all processes. */
    static final int SENT_NANOS = 4;
    /** The book does not need this word. It is how the example would notice a torn quote. */
    static final int CHECKSUM = 5;

    static final int WORDS = 6;

    private Quote() {}

    /** Makes up the given version of a quote. */
    static void invent(long[] quote, long version, RandomGenerator random) {
        quote[BID] = random.nextLong(9_900, 10_100);
        quote[BID_SIZE] = random.nextLong(1, 1_000);
        quote[ASK] = quote[BID] + random.nextLong(1, 5);
        quote[ASK_SIZE] = random.nextLong(1, 1_000);
        quote[SENT_NANOS] = System.nanoTime();
        quote[CHECKSUM] = checksum(quote, version);
    }

    /** Returns whether all the words belong to that version. Version 0, all zeros, is "no quote yet". */
    static boolean isWhole(long[] quote, long version) {
        return quote[CHECKSUM] == checksum(quote, version);
    }

    private static long checksum(long[] quote, long version) {
        long sum = version;
        for (int word = 0; word < CHECKSUM; word++) {
            sum = sum * 1_000_003 + quote[word];
        }
        return sum;
    }
}
