package dev.oriel.internal.sync;

import java.util.Arrays;

/** The read locks that one thread holds in one window, once for each hold. A thread holds few, so it is a list. */
final class ReadHolds {
    private long[] locks = new long[8];
    private int size;

    boolean contains(long lock) {
        return indexOf(lock) >= 0;
    }

    void add(long lock) {
        if (size == locks.length) {
            locks = Arrays.copyOf(locks, 2 * size);
        }
        locks[size++] = lock;
    }

    /** Removes one hold, and returns whether there was any. */
    boolean remove(long lock) {
        int index = indexOf(lock);
        if (index >= 0) {
            locks[index] = locks[--size];
        }
        return index >= 0;
    }

    private int indexOf(long lock) {
        int index = size - 1;
        while (index >= 0 && locks[index] != lock) {
            index--;
        }
        return index;
    }
}
