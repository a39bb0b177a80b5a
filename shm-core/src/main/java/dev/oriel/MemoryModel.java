package dev.oriel;

/** How a rank's own loads and stores relate to other ranks' operations on its part of a window. */
public enum MemoryModel {
    /** They touch the same memory. */
    UNIFIED,
    /** Operations touch a public copy, which is reconciled with the rank's buffer when the rank synchronises. */
    SEPARATE
}
