package dev.oriel.internal.sync;

import dev.oriel.Comparison;
import dev.oriel.Group;
import dev.oriel.RankFailedException;
import dev.oriel.internal.job.Bell;
import dev.oriel.internal.job.Patience;
import dev.oriel.internal.job.Wait;
import dev.oriel.internal.job.WaitKind;
import dev.oriel.internal.sys.Memory;

/** Waits for words of window memory. All the words of one rank's part share a bell. */
public final class Signals {
    /** As a source: the wait depends on no rank in particular. */
    public static final int ANY_SOURCE = Integer.MIN_VALUE + 1;

    private final Attendance attendance;

    public Signals(Attendance attendance) {
        this.attendance = attendance;
    }

    private long bell(int target) {
        return attendance.field(target, ControlLayout.SIGNAL_BELL_OFFSET);
    }

    /** Wakes those who wait for a word of the target's part, which the caller has just updated atomically. */
    public void ring(int target) {
        Bell.ring(bell(target));
    }

    /** Returns the word once it meets the comparison. */
    public long await(long address, int target, Comparison comparison, long value, int source, long timeoutNanos) {
        long word = Memory.getLongVolatile(address);
        if (meets(word, comparison, value)) {
            return word;
        }
        int incarnation = source == ANY_SOURCE ? 0 : attendance.incarnationOrZero(source);
        try (Wait wait =
                Wait.begin(attendance, WaitKind.SIGNAL, bell(target)).at(target).within(timeoutNanos)) {
            String fate = null;
            while (!meets(word, comparison, value)) {
                if (fate != null) { // and it did not signal before it went
                    throw new RankFailedException(Group.of(source), "No signal will come: rank " + source + " " + fate);
                }
                if (wait.isExpired()) {
                    throw Patience.timeout(timeoutNanos, "a signal " + comparison + " " + value + "; it is " + word);
                }
                if (wait.pause() && source != ANY_SOURCE) {
                    wait.blockedBy(source);
                    incarnation = incarnation != 0 ? incarnation : attendance.incarnationOrZero(source);
                    fate = attendance.departure(source, incarnation);
                }
                word = Memory.getLongVolatile(address);
            }
            return word;
        }
    }

    private static boolean meets(long word, Comparison comparison, long value) {
        return switch (comparison) {
            case EQ -> word == value;
            case NE -> word != value;
            case GT -> word > value;
            case GE -> word >= value;
            case LT -> word < value;
            case LE -> word <= value;
        };
    }
}
