package dev.oriel;

/** How a window was made. */
public enum Flavor {
    /** By {@link Window#allocateShared}. */
    SHARED,
    /** By {@link Window#allocate}. */
    ALLOCATE,
    /** By {@link Window#create}. */
    CREATE,
    /** By {@link Window#createDynamic}. */
    DYNAMIC,
    /** By {@link Window#open}. */
    NAMED
}
