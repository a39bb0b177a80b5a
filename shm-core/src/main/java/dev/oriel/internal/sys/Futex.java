package dev.oriel.internal.sys;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;

/** Sleeping on a word of shared memory, and having the kernel mark a word when a thread ends. */
public final class Futex {
    /** The bit that the kernel sets in a robust word when its owner ends. */
    public static final int OWNER_DIED = 0x4000_0000;
    /** The bits of a robust word that hold its owner's thread id. */
    public static final int OWNER_MASK = 0x3fff_ffff;

    private static final int WAIT = 0;
    private static final int WAKE = 1;
    private static final long ROBUST_HEAD_BYTES = 24;

    private Futex() {}

    /** Returns the address of a {@code timespec} that lives as long as the JVM. */
    public static long constantTimeout(long nanos) {
        return Arena.global()
                .allocateFrom(JAVA_LONG, nanos / 1_000_000_000, nanos % 1_000_000_000)
                .address();
    }

    /** Sleeps while the word equals {@code expected}, at most for the time-out. May return for no reason. */
    public static void await(long address, int expected, long timeout) {
        Linux.callWithoutErrno(Syscall.FUTEX, address, WAIT, expected, timeout);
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
