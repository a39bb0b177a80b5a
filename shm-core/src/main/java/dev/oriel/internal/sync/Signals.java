package dev.oriel.internal.sync;

import dev.oriel.Comparison;
import dev.oriel.internal.job.Fate;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.Bell;
import dev.oriel.internal.wait.Wait;
import dev.oriel.internal.wait.WaitKind;

/** Waits for words of window memory. All the words of one rank's part share a bell. */
public final class Signals {
    /** As a source: the wait depends on no rank in particular. */
    public static final int ANY_SOURCE = Integer.MIN_VALUE + 1;

    private final WindowScope scope;
    private final WindowOpeners openers;
    private final boolean collective;

    /** If {@code collective}, all ranks signal in step, so one that has turned to a repair never will */
    public Signals(WindowScope scope, boolean collective) {
        this.collective = collective;
        this.scope = scope;
        openers = scope.openers();
    }

    public long bell(int target) {
        return openers.field(target, ControlLayout.SIGNAL_BELL_OFFSET);
    }

    /** Wakes those who wait for a word of the target's part, which the caller has just updated atomically. */
    public void wake(int target) {
        Bell.wake(bell(target));
    }

    /** Returns the word once it meets the comparison, or as it is when the time has passed. */
    public long await(long address, int target, Comparison comparison, long value, int source, long timeoutNanos) {
        long word = Memory.getLongVolatile(address);
        if (meets(word, comparison, value)) {
            return word;
        }
        int incarnation = source == ANY_SOURCE ? 0 : scope.latest(source);
        try (Wait wait =
                Wait.begin(scope, WaitKind.SIGNAL, bell(target)).at(target).within(timeoutNanos)) {
            while (true) {
                boolean reviews = wait.pause();
                Fate fate = Fate.ALIVE;
                if (reviews && source != ANY_SOURCE) {
                    wait.blockedBy(source);
                    incarnation = incarnation != 0 ? incarnation : scope.latest(source);
                    fate = collective ? scope.fate(source) : openers.of(source, incarnation);
                }
                // Read this after the fate, since the source may have signalled just before it died or left.
                word = Memory.getLongVolatile(address);
                if (meets(word, comparison, value)) {
                    return word;
                } else if (!fate.mayCall()) {
                    throw scope.job().failures().noSignal(source, fate);
                } else if (reviews && wait.isExpired()) {
                    return word;
                }
            }
        }
    }

    public static boolean meets(long word, Comparison comparison, long value) {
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
