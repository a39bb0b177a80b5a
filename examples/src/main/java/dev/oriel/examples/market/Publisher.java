package dev.oriel.examples.market;

import dev.oriel.examples.market.Status.Word;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * Quotes the instruments in turn, and announces each quote on the feed. After a restart it continues where the feed
 * stopped.
 */
final class Publisher {
    static final int RANK = 0;

    /** On the feed: no more quotes will come. */
    static final long CLOSED = -1;

    // The drill's orders.
    static final long RUN = 0;
    static final long STALL = 1;
    static final long CLOSE = 2;

    private Publisher() {}

    /** Returns the instrument of the quote with that number on the feed, from 0. */
    static int instrumentOf(long sequence) {
        return (int) (sequence % Book.INSTRUMENTS);
    }

    static void run(Book book, Status status, long pauseNanos) {
        SplittableRandom random = new SplittableRandom();
        long[] quote = new long[Quote.WORDS];
        long sequence = status.get(RANK, Word.FEED);
        for (long order = RUN; order != CLOSE; order = status.get(RANK, Word.ORDER)) {
            int instrument = instrumentOf(sequence);
            Quote.invent(quote, book.version(instrument) + 1, random);
            if (order == STALL) {
                // A kill at a random moment would hardly ever fall inside a write. This one does.
                book.stage(instrument, quote, Quote.WORDS / 2);
                status.set(RANK, Word.STALLED, 1);
                status.awaitChange(RANK, Word.ORDER, STALL);
            }
            book.stage(instrument, quote, Quote.WORDS);
            book.commit(instrument);
            status.set(RANK, Word.FEED, ++sequence);
            LockSupport.parkNanos(pauseNanos);
        }
        status.set(RANK, Word.FEED, CLOSED);
    }
}
