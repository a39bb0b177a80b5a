package dev.oriel.internal.trace;

/**
 * What a rank can record. The scope is a window's id unless it says otherwise, and the peer is a rank of the job.
 *
 * <p>Whatever lets another rank go on is recorded before it is done, and whatever has waited for another is recorded
 * afterwards. So events sorted by the host's clock are in an order in which they could have happened: that is how a
 * reader knows who was granted a lock after whom.
 *
 * <p>The ordinals are written to journals: add at the end.
 */
public enum TraceEvent {
    OPEN,
    CLOSE,
    /** The program has been given the window's memory as a segment. */
    DIRECT,
    /** A region is attached at the offset; the program has it as a segment. */
    ATTACH,
    DETACH,

    /**
     * Like each access, it touches {@code repeats} blocks of {@code length} bytes in the peer's part, the first at the
     * offset and each next one {@code stride} bytes further.
     */
    PUT,
    GET,
    ACCUMULATE,
    /** A put that its signal completes. */
    SIGNALLED_PUT,
    /** An atomic update that may tell the caller what was there. */
    ATOMIC_UPDATE,
    ATOMIC_READ,
    /** A signal or a releasing store. */
    ATOMIC_WRITE,

    /** The rank arrives in the round of a window's barrier that the offset numbers. */
    FENCE,
    /** As a fence, but the scope is a communicator. */
    COLLECTIVE,
    /** As a collective, for the rounds of shrink and restore. */
    REPAIR,
    /** All have arrived in the round, of any of the three kinds. */
    PASSED,

    /** Like the next three, recorded once for each peer. A pair's handshakes alternate, so they need no count. */
    POST,
    START,
    COMPLETE,
    AWAIT,

    /** The offset is -1 for the lock on the peer's part, or else the displacement of a lock of threads. */
    LOCK_SHARED,
    LOCK_EXCLUSIVE,
    UNLOCK,
    /** The peer is -1 for all. */
    FLUSH,
    SYNC,

    /** The thread may block until its next event. The offset is a {@link Cause}'s ordinal. */
    WAIT,
    /** A wait has timed out. */
    GAVE_UP,
    /** A message is about to be sent, or has been received. */
    MESSAGE,
    /** The rank has learnt that another has gone. There is no scope. */
    FAILURE;

    /** What a {@link #WAIT} is for. */
    public enum Cause {
        START,
        AWAIT,
        LOCK,
        SIGNAL
    }
}
