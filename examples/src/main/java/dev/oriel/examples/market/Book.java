package dev.oriel.examples.market;

import dev.oriel.Communicator;
import dev.oriel.Window;

/**
 * The latest quote of each instrument, with one writer and any number of readers, none of which waits for another.
 *
 * <p>A plain seqlock makes its version odd while it writes, and a writer that dies then leaves the readers spinning
 * and the quote ruined. Here an instrument has two copies, and the version's lowest bit names the one to read:
 *
 * <pre>
 * word 0    version   the store to it commits a quote
 *      1    copy 0
 *      7    copy 1
 *      13   padding to 128 bytes
 * </pre>
 *
 * The writer fills the other copy and then counts the version up. If it dies on the way, the last whole quote is still
 * there, and its successor has nothing to repair.
 *
 * <p>Each store is a release and each load an acquire of the same word. So a reader that sees a version sees its quote;
 * and one that sees any word of the next quote in the same copy also sees the version in between, and tries again.
 */
final class Book implements AutoCloseable {
    static final int INSTRUMENTS = 64;

    private static final int HOME = 0;
    private static final int ENTRY_WORDS = 16;

    private final Window window;

    /** Creates the book or attaches to it, whichever other services are up. */
    Book(Communicator comm) {
        window = Window.open(comm, "book", (long) INSTRUMENTS * ENTRY_WORDS * Long.BYTES, Long.BYTES);
    }

    /** Returns how many quotes of the instrument have been committed. */
    long version(int instrument) {
        return window.getLongAcquire(HOME, entry(instrument));
    }

    /** Writes the first {@code words} words of the instrument's next quote, which no reader sees yet. */
    void stage(int instrument, long[] quote, int words) {
        long copy = copy(instrument, version(instrument) + 1);
        for (int word = 0; word < words; word++) {
            window.putLongRelease(HOME, copy + word, quote[word]);
        }
    }

    /** Makes the staged quote the one that readers see. */
    void commit(int instrument) {
        window.putLongRelease(HOME, entry(instrument), version(instrument) + 1);
    }

    /** Copies out the instrument's latest quote, and returns its version. */
    long read(int instrument, long[] quote) {
        while (true) {
            long version = version(instrument);
            long copy = copy(instrument, version);
            for (int word = 0; word < Quote.WORDS; word++) {
                quote[word] = window.getLongAcquire(HOME, copy + word);
            }
            if (version(instrument) == version) {
                return version;
            }
        }
    }

    @Override
    public void close() {
        window.close();
    }

    private static long entry(int instrument) {
        return (long) instrument * ENTRY_WORDS;
    }

    private static long copy(int instrument, long version) {
        return entry(instrument) + 1 + (version & 1) * Quote.WORDS;
    }
}
