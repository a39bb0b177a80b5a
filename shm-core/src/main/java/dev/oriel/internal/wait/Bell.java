package dev.oriel.internal.wait;

import dev.oriel.internal.sys.Futex;
import dev.oriel.internal.sys.Memory;

/**
 * A futex word on which threads sleep until some condition may have changed, like a condition variable. Its low bit
 * says that someone is sleeping, and the other bits count the wake-ups.
 *
 * <p>A sleeper <i>arms</i> the bell by setting that bit, checks its condition once more, and sleeps if the word has not
 * changed. A waker changes the condition and then wakes the bell. Both write and then read, in volatile mode or with a
 * full fence between, so at least one sees the other. There is no count of sleepers that a death could corrupt. A dead
 * sleeper costs one needless system call, and a dead waker delays the sleepers until their next periodic check.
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
