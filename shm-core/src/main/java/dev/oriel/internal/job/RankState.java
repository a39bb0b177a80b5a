package dev.oriel.internal.job;

/** Where a rank of a job stands. */
public enum RankState {
    /** It has not come since the job was created or revived. */
    ABSENT,
    /** Its process runs, or is stopped or paused. */
    ALIVE,
    /** It has closed its communicator. */
    LEFT,
    /** Its process has ended without closing. */
    DEAD
}
