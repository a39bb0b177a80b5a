package dev.oriel.internal.collective;

/** Where a round stands in its collective call. */
public enum Round {
    /** The call has no other. An interrupt ends the wait, and repeating the call resumes it. */
    ONLY,
    /** Others follow. It can be interrupted like an only round, and no rank goes on until the call is repeated. */
    FIRST,
    /** All ranks are inside the call, so an interrupt is left for afterwards. */
    LATER
}
