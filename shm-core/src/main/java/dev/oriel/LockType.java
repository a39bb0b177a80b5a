package dev.oriel;

/** How a target is locked. */
public enum LockType {
    /** Together with other shared holders. */
    SHARED,
    /** Alone. */
    EXCLUSIVE
}
