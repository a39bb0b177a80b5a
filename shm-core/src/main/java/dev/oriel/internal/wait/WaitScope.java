package dev.oriel.internal.wait;

/** The communicator or window on which a thread waits. */
public interface WaitScope {
    Waiters waiters();

    /** Returns the window's id, or 0 for a communicator. */
    long id();

    /** Returns the job's number for one of this scope's ranks. */
    int jobRank(int rank);

    /** Throws if it has been closed. */
    void checkOpen();
}
