package dev.oriel.internal.job;

/** The state of one incarnation (one process) of a peer. {@link Liveness} determines it, and has the state diagram. */
public enum Fate {
    /** It has not come since the job was created or revived. */
    ABSENT("has not come"),
    /** Its process runs, or is stopped or paused. */
    ALIVE("is alive"),
    /** It waits in a shrink or restore, and makes no other collective call until that is decided. */
    REPAIRING("has called shrink or restore"),
    /** An epoch that it shares with the asker has failed or was left open, so their counts differ until a repair. */
    OUT_OF_STEP("is out of step, since an epoch on the %s failed or was left open. Call restore on all ranks"),
    /** It makes no more calls, but I/O that it had begun on the memory is still going on. */
    CLOSING("is closing the %s"),
    /** It has closed the window or communicator in question. */
    CLOSED("has closed the %s"),
    /** It has opened the window anew, so the opening in question has ended. */
    REOPENED("has stopped and come back"),
    /** It does not have the window open, and never can, since the window has lost its name. */
    SHUT_OUT("does not have the window open, which has been removed"),
    LEFT("has left the job"),
    EXITED("has exited without closing its communicator"),
    DIED("has died"),
    /** A later incarnation has the rank. */
    RESTARTED("has been restarted");

    private final String words;

    Fate(String words) {
        this.words = words;
    }

    /** Returns whether it may yet make the call that a peer waits for. */
    public boolean mayCall() {
        return this == ABSENT || this == ALIVE;
    }

    /** Returns whether one of its threads may still store, so that what it holds cannot be taken from it. */
    public boolean mayWrite() {
        return this == ALIVE || this == CLOSING || isConsequence();
    }

    /** Returns whether its process ended without leaving the job. */
    public boolean isDeath() {
        return this == EXITED || this == DIED;
    }

    /** Returns whether this usually follows from another rank's fate, which is then the one to blame. */
    boolean isConsequence() {
        return this == REPAIRING || this == OUT_OF_STEP;
    }

    /** Returns words that follow "rank 3", for a window or a communicator. */
    String describe(String noun) {
        return words.replace("%s", noun);
    }
}
