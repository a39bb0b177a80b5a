package dev.oriel.internal.datatype;

/** Receives the strided runs of a datatype, in the order of its elements. */
@FunctionalInterface
public interface RunVisitor {
    /**
     * Visits {@code repeats} blocks of {@code length} bytes, the first at {@code offset} and each next one {@code
     * stride} bytes further. Length and repeats are positive. The stride may be negative or zero, and equals the length
     * if there is only one block.
     */
    void visit(long offset, long length, long stride, long repeats);
}
