package dev.oriel.internal.collective;

import dev.oriel.internal.job.MeetingLayout;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.Bell;

/**
 * Decides whether the ranks go on with a call of several rounds. A rank that is interrupted in the first round has
 * arrived, and may never come back. If the others continued, they would wait for it in a round that cannot be
 * interrupted. So one shared word decides the race: either a rank suspends the call first, and the others stay in the
 * first round until it resumes, or the call is committed first, and the interrupt has to wait.
 *
 * <pre>
 * bits 16-63  the low bits of the first round's number
 * bit  15     committed
 * bits  0-14  how many ranks have suspended it
 * </pre>
 */
final class Commitment {
    private static final int ROUND_SHIFT = 16;
    private static final long COMMITTED = 1 << 15;
    private static final long SUSPENSIONS = COMMITTED - 1;

    private final long address;
    private final long bell;

    Commitment(Membership members) {
        address = members.field(MeetingLayout.COMMITMENT_OFFSET);
        bell = members.field(MeetingLayout.BELL_OFFSET);
    }

    /** Returns whether the call is committed, by this rank or another. All have arrived in its first round. */
    boolean tryCommit(long round) {
        while (true) {
            long word = Memory.getLongVolatile(address);
            long state = stateIn(word, round);
            if (state != 0) {
                return state == COMMITTED;
            } else if (Memory.compareAndSetLong(address, word, round << ROUND_SHIFT | COMMITTED)) {
                return true;
            }
        }
    }

    /** Returns false if the call is committed already. */
    boolean trySuspend(long round) {
        while (true) {
            long word = Memory.getLongVolatile(address);
            long state = stateIn(word, round);
            if (state == COMMITTED) {
                return false;
            } else if (Memory.compareAndSetLong(address, word, round << ROUND_SHIFT | (state + 1))) {
                return true;
            }
        }
    }

    void resume(long round) {
        long word;
        do {
            word = Memory.getLongVolatile(address);
        } while ((stateIn(word, round) & SUSPENSIONS) != 0 && !Memory.compareAndSetLong(address, word, word - 1));
        Bell.wake(bell);
    }

    private static long stateIn(long word, long round) {
        return (word ^ round << ROUND_SHIFT) >>> ROUND_SHIFT == 0 ? word & (COMMITTED | SUSPENSIONS) : 0;
    }
}
