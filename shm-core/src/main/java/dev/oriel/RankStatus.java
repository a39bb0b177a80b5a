package dev.oriel;

/**
 * The state of the latest process to have a rank, as {@link Communicator#status} reports it.
 *
 * @param incarnation how many processes have had the rank, including this one; 0 while the rank is absent
 * @param label the label that the process {@linkplain JobOptions#withLabel entered with}, or empty
 */
public record RankStatus(State state, int incarnation, String label) {
    /** The stages of a rank's process. */
    public enum State {
        /** No process has had the rank since the job was created, or since a persistent job was last idle. */
        ABSENT,
        /** It is in the job, even if it is stopped or paused. */
        ALIVE,
        /** It has closed its communicator. */
        LEFT,
        /** It has ended without closing its communicator. */
        DEAD
    }
}
