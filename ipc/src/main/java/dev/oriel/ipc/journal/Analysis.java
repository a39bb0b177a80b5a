package dev.oriel.ipc.journal;

/** A consumer of a journal's events, which it receives in time order. */
interface Analysis {
    default void begin(Rank rank) {}

    void accept(Event event);

    /** The rank has no more events. It has left its job, or else its process has ended in it. */
    void end(Rank rank, boolean left);

    /** The rank's further events cannot be read. */
    default void lose(Rank rank) {
        end(rank, false);
    }
}
