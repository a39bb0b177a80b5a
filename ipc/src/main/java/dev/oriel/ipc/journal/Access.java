package dev.oriel.ipc.journal;

import org.jspecify.annotations.Nullable;

/**
 * An access as the race check sees it.
 *
 * @param issued its number among its process's events
 * @param batch what completes it, unless it is complete when its call returns
 */
record Access(Event event, Mode mode, Footprint footprint, long issued, Actor.@Nullable Batch batch) {
    enum Mode {
        READ(false, false),
        OPTIMISTIC_READ(false, false),
        WRITE(true, false),
        ACCUMULATE(true, true),
        ATOMIC_READ(false, true),
        ATOMIC_WRITE(true, true);

        private final boolean writes;
        private final boolean atomic;

        Mode(boolean writes, boolean atomic) {
            this.writes = writes;
            this.atomic = atomic;
        }

        boolean conflictsWith(Mode other) {
            return (writes || other.writes) && !(atomic && other.atomic);
        }
    }

    long completed() {
        return batch == null ? issued : batch.completed;
    }
}
