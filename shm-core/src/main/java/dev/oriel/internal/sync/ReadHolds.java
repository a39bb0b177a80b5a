package dev.oriel.internal.sync;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The read locks that each thread holds in one window, once for each hold. A thread holds few, so it has a list: an
 * array that begins with its length. It is a plain array because an object of an Oriel class would keep Oriel loaded
 * for as long as the thread lives.
 */
final class ReadHolds {
    @SuppressWarnings("ThreadLocalUsage") // holds must end with their window
    private final ThreadLocal<long[]> ofThread = new ThreadLocal<>();

    /** The first thread to read needs neither the thread-local nor an atomic count, which are half of a hold's cost. */
    private final AtomicLong firstReader = new AtomicLong();

    private long[] ofFirstReader = new long[0];
    private int firstReadersCount;
    private final AtomicInteger othersCount = new AtomicInteger();

    /** Returns the calling thread's list, with room for one more. */
    long[] own() {
        long[] holds = ofFirstReader;
        return firstReader.getPlain() == Thread.currentThread().threadId() && holds[0] + 1 < holds.length
                ? holds
                : findOrGrow();
    }

    private long[] findOrGrow() {
        long[] holds = ofThread.get();
        if (holds == null || holds[0] + 1 == holds.length) {
            holds = holds == null ? new long[8] : Arrays.copyOf(holds, 2 * holds.length);
            ofThread.set(holds);
            long thread = Thread.currentThread().threadId();
            if (firstReader.compareAndSet(0, thread) || firstReader.get() == thread) {
                ofFirstReader = holds;
            }
        }
        return holds;
    }

    /** Adds to the number of locks that count the calling thread, whose list this is, or are about to. */
    @SuppressWarnings("ReferenceEquality")
    void count(long[] holds, int delta) {
        if (holds == ofFirstReader) {
            firstReadersCount += delta;
        } else {
            othersCount.addAndGet(delta);
        }
    }

    boolean isAnyCounted() {
        return othersCount.get() != 0 || firstReadersCount != 0;
    }

    static boolean contains(long[] holds, long lock) {
        return indexOf(holds, lock) > 0;
    }

    static void add(long[] holds, long lock) {
        holds[0]++;
        holds[(int) holds[0]] = lock;
    }

    /** Removes one hold, and returns whether there was any. */
    static boolean remove(long[] holds, long lock) {
        int index = indexOf(holds, lock);
        if (index > 0) {
            holds[index] = holds[(int) holds[0]];
            holds[0]--;
        }
        return index > 0;
    }

    private static int indexOf(long[] holds, long lock) {
        int index = (int) holds[0];
        while (index > 0 && holds[index] != lock) {
            index--;
        }
        return index;
    }
}
