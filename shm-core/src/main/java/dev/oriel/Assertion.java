package dev.oriel;

/**
 * A promise that a program makes with a synchronisation call: MPI's {@code MPI_MODE_} constants. Only {@link #NOSTORE}
 * makes a call faster.
 */
public enum Assertion {
    /** For post, start and locks: the matching call has been made, or nobody holds a conflicting lock. */
    NOCHECK,
    /**
     * For fence and post: this rank has not stored to its own part since the last call that made its stores public. In
     * the {@linkplain MemoryModel#SEPARATE separate model}, the call then skips the search for such stores.
     * {@code await} and {@code complete} do not make stores public.
     */
    NOSTORE,
    /** For fence and post: the local part will not be updated by others before the next synchronisation. */
    NOPUT,
    /** For fence: it completes no operation of this rank. */
    NOPRECEDE,
    /** For fence: no operation follows, so it opens no epoch. */
    NOSUCCEED
}
