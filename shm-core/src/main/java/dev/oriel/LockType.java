package dev.oriel;

/** How a target is locked. */
public enum LockType {
    /** Other ranks may hold a shared lock on the target at the same time. */
    SHARED,
    /** No other rank may hold a lock on the target at the same time. */
    EXCLUSIVE
}
