package dev.oriel;

/**
 * What has become of the latest process of a rank, as {@link Communicator#status} has found it.
 *
 * @param incarnation which of the rank's processes that is, counted from 1; 0 while the rank is absent
 * @param label the one that the process {@linkplain JobOptions#withLabel entered with}, or empty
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
