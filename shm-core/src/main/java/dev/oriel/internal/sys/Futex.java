package dev.oriel.internal.sys;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Sleeping on a word of shared memory, and having the kernel mark a word when a thread ends. */
public final class Futex {
    /** The bit that the kernel sets in a robust word when its owner ends. */
    public static final int OWNER_DIED = 0x4000_0000;
    /** The bits of a robust word that hold its owner's thread id. */
    public static final int OWNER_MASK = 0x3fff_ffff;

    /** The most words that {@link #awaitAny} takes, and the bytes that describe each. */
    public static final int MAX_WAITERS = 128;

    public static final int WAITER_BYTES = 24;

    private static final long NANOS_PER_SECOND = 1_000_000_000;
    private static final int WORD_OF_32_BITS = 2;
    private static final int CLOCK_MONOTONIC = 1;
    private static final int WAIT = 0;
    private static final int WAKE = 1;
    private static final long ROBUST_HEAD_BYTES = 24;

    private Futex() {}

    /** Returns the address of a {@code timespec} that lives as long as the JVM. */
    public static long constantTimeout(long nanos) {
        return Arena.global()
                .allocateFrom(JAVA_LONG, nanos / NANOS_PER_SECOND, nanos % NANOS_PER_SECOND)
                .address();
    }

    /** Sleeps while the word equals {@code expected}, at most for the time-out. May return for no reason. */
    public static void await(long address, int expected, long timeout) {
        Linux.callWithoutErrno(Syscall.FUTEX, address, WAIT, expected, timeout);
    }

    /** Returns whether there is {@code futex_waitv}. It came with Linux 5.16, and a container may deny it. */
    public static boolean canAwaitAny() {
        return Waitv.IS_PRESENT;
    }

    private static final class Waitv {
        static final boolean IS_PRESENT = Linux.call(Syscall.FUTEX_WAITV, 0, 0, 0) == Errno.EINVAL;
    }

    /** Describes one of the words for {@link #awaitAny}. */
    public static void setWaiter(MemorySegment waiters, int index, long address, int expected) {
        long waiter = (long) index * WAITER_BYTES;
        waiters.set(JAVA_LONG, waiter, Integer.toUnsignedLong(expected));
        waiters.set(JAVA_LONG, waiter + Long.BYTES, address);
        waiters.set(JAVA_LONG, waiter + 2 * Long.BYTES, WORD_OF_32_BITS);
    }

    /**
     * As {@link #await}, while each of several words is as expected.
     *
     * @param timespec room for two longs
     */
    public static void awaitAny(MemorySegment waiters, MemorySegment timespec, long nanos) {
        long deadline = System.nanoTime() + nanos;
        timespec.set(JAVA_LONG, 0, deadline / NANOS_PER_SECOND);
        timespec.set(JAVA_LONG, Long.BYTES, deadline % NANOS_PER_SECOND);
        long count = waiters.byteSize() / WAITER_BYTES;
        Linux.callWithoutErrno(Syscall.FUTEX_WAITV, waiters.address(), count, 0, timespec.address(), CLOCK_MONOTONIC);
    }

    /** Returns the length of a time-out from {@link #constantTimeout}. */
    public static long nanosOf(long timeout) {
        return Memory.getLong(timeout) * NANOS_PER_SECOND + Memory.getLong(timeout + Long.BYTES);
    }

    public static void wakeAll(long address) {
        Linux.callWithoutErrno(Syscall.FUTEX, address, WAKE, Integer.MAX_VALUE, 0);
    }

    /**
     * Asks the kernel to set {@link #OWNER_DIED} in a word when the calling thread ends, if the word then holds the
     * thread's id, and after that to wake one sleeper on another word. This replaces libc's robust list, so the thread
     * must be one that does nothing else. Unlike a {@code pthread_mutex_t}, the word has the same layout under every
     * libc.
     *
     * @param alarm a word that is always 0. It is listed as a lock that the thread is just releasing, for which the
     *     kernel makes the wake-up that the thread may have missed
     * @param list four longs of shared memory. An OOM killer frees private memory before the kernel reads the list
     * @return the thread id to store in the word, or a negative {@link Errno}
     */
    public static int own(long word, long alarm, long list) {
        long entry = list + ROBUST_HEAD_BYTES;
        long entryToWord = word - entry;
        Memory.putLong(list, entry);
        Memory.putLong(list + Long.BYTES, entryToWord);
        Memory.putLong(list + 2 * Long.BYTES, alarm - entryToWord);
        Memory.putLong(entry, list);
        long result = Linux.call(Syscall.SET_ROBUST_LIST, list, ROBUST_HEAD_BYTES, 0);
        return (int) (result < 0 ? result : Linux.call(Syscall.GETTID, 0, 0, 0));
    }

    /** Undoes {@link #own} for the calling thread. */
    public static void disown() {
        Linux.callWithoutErrno(Syscall.SET_ROBUST_LIST, 0, ROBUST_HEAD_BYTES, 0, 0);
    }
}
