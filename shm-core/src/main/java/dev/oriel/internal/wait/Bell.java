package dev.oriel.internal.wait;

import dev.oriel.internal.sys.Futex;
import dev.oriel.internal.sys.Memory;

/**
 * A shared {@code int} to sleep on until some condition may have changed. Its low bit says that someone sleeps; the
 * others count the wake-ups.
 *
 * <p>A sleeper arms the bell, looks at its condition once more, and sleeps if the word is still as it left it. A waker
 * changes the condition and then wakes. Both write and then read, in volatile mode or with a full fence between, so
 * one of them sees the other. There is no count of sleepers for a death to spoil: a dead sleeper costs one needless
 * system call, and a dead waker one slice of sleep.
 */
public final class Bell {
    private static final int ARMED = 1;

    private Bell() {}

    /** Returns the value to sleep on. The caller then reads its condition with volatile loads, or after a fence. */
    static int arm(long bell) {
        while (true) {
            int word = Memory.getIntVolatile(bell);
            if (Memory.compareAndSetInt(bell, word, word | ARMED)) {
                return word | ARMED;
            }
        }
    }

    /** Wakes all sleepers. The caller has changed their condition with an atomic update, or has fenced since. */
    public static void wake(long bell) {
        int word = Memory.getIntVolatile(bell);
        if ((word & ARMED) != 0) {
            wakeArmed(bell, word);
        }
    }

    private static void wakeArmed(long bell, int word) {
        if (Memory.compareAndSetInt(bell, word, word + 1)) { // else another waker does it
            Futex.wakeAll(bell);
        }
    }
}
