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
        Linux.call(Syscall.FUTEX, address, WAIT, expected, timeout, 0, 0);
    }

    public static void wakeAll(long address) {
        Linux.call(Syscall.FUTEX, address, WAKE, Integer.MAX_VALUE);
    }

    /**
     * Asks the kernel to set {@link #OWNER_DIED} in the word when the calling thread ends, if the word then holds the
     * thread's id. This replaces libc's robust list, so the thread must be one that does nothing else. Unlike a {@code
     * pthread_mutex_t}, the word has the same layout under every libc.
     *
     * @param arena holds the list; it must outlive the thread, or {@link #disown}
     * @return the thread id to store in the word, or a negative {@link Errno}
     */
    public static int own(long address, Arena arena) {
        MemorySegment head = arena.allocate(JAVA_LONG, 4);
        long entry = head.address() + ROBUST_HEAD_BYTES;
        head.setAtIndex(JAVA_LONG, 0, entry);
        head.setAtIndex(JAVA_LONG, 1, address - entry);
        head.setAtIndex(JAVA_LONG, 3, head.address());
        long result = Linux.call(Syscall.SET_ROBUST_LIST, head.address(), ROBUST_HEAD_BYTES, 0);
        return (int) (result < 0 ? result : Linux.call(Syscall.GETTID, 0, 0, 0));
    }

    /** Undoes {@link #own} for the calling thread. */
    public static void disown() {
        Linux.call(Syscall.SET_ROBUST_LIST, 0, ROBUST_HEAD_BYTES, 0);
    }
}
