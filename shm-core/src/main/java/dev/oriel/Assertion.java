package dev.oriel;

/**
 * A promise that goes with a synchronisation call: MPI's {@code MPI_MODE_} constants. Only {@link #NOSTORE} saves time.
 */
public enum Assertion {
    /** For post, start and locks: the matching call has been made, or nobody holds a conflicting lock. */
    NOCHECK,
    /**
     * For fence and post: the local part was not stored to since the last call that made such stores public. In the
     * separate model, the call then does not search for them.
     */
    NOSTORE,
    /** For fence and post: the local part will not be updated by others before the next synchronisation. */
    NOPUT,
    /** For fence: it completes no operation of this rank. */
    NOPRECEDE,
    /** For fence: no operation follows, so it opens no epoch. */
    NOSUCCEED
}
