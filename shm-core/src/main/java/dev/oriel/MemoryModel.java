package dev.oriel;

/** How a rank's own loads and stores relate to other ranks' operations on its part of a window. */
public enum MemoryModel {
    /** Loads, stores and operations all touch the same memory. */
    UNIFIED,
    /**
     * Operations touch a <i>public copy</i> of the rank's buffer. With its bookkeeping, the copy takes a little more
     * than twice the buffer's size in shared memory. The owner's own calls carry changes between the two:
     *
     * <ul>
     *   <li>{@code fence}, {@code sync}, {@code free}, {@code lockAll}, {@code unlockAll}, and {@code lock} and
     *       {@code unlock} of its own rank carry them both ways;
     *   <li>{@code post} only makes the owner's stores public;
     *   <li>{@code await}, a {@code test} that returns true, and {@code close} only bring remote updates into the
     *       buffer.
     * </ul>
     *
     * <p>Only bytes that have changed are copied, so a local store and a remote update to different bytes never undo
     * each other. If both change the same number in one epoch, which MPI forbids, the result can be a mixture of the
     * two values. Signals and atomics also act on the public copy, so call {@link Window#sync()} after
     * {@code awaitSignal} before reading the buffer. The buffer must stay open and accessible to the thread that
     * synchronises; otherwise the call fails with {@link ErrorClass#BUFFER}.
     *
     * <p>Bringing in remote updates takes time in proportion to what was updated. Making the owner's stores public
     * compares the whole buffer, however little has changed, unless the call asserts {@link Assertion#NOSTORE}. A rank
     * prints one warning to standard error once it has compared 256 MiB and that is over 64 times what operations have
     * moved. Buffers under 16 KiB cause no warning.
     */
    SEPARATE
}
