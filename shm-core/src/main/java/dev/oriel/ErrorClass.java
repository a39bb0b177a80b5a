package dev.oriel;

/**
 * The kind of an {@link RmaException}: MPI's error classes without the {@code MPI_ERR_} prefix. {@link #PROC_FAILED} is
 * from ULFM, MPI's fault-tolerance extension; {@link #INTERRUPTED} and {@link #TIMEOUT} are Oriel's own.
 */
public enum ErrorClass {
    /** An argument or setting that no other class describes is invalid. */
    ARG,
    /** An assertion does not belong to the call. */
    ASSERT,
    /** The memory is not a block that was allocated or a region that was attached. */
    BASE,
    /** A local buffer is too short, read-only, closed, or overlaps another. */
    BUFFER,
    /** The communicator is closed, or cannot be formed as asked. */
    COMM,
    /** A count is negative, or ranks disagree on it. */
    COUNT,
    /** A displacement or displacement unit is invalid. */
    DISP,
    /** A group is invalid. */
    GROUP,
    /** Options are invalid, or ranks disagree on them. */
    INFO,
    /** The thread was interrupted while it waited. */
    INTERRUPTED,
    /** A file cannot be used: it is damaged, foreign, of another version, or the system refused it. */
    IO,
    /** Shared memory, address space or file descriptors have run out. */
    NO_MEM,
    /** Ranks made different collective calls. */
    NOT_SAME,
    /** The operation does not apply to this call or datatype. */
    OP,
    /** A rank that the call depends on has died or left; see {@link RankFailedException}. */
    PROC_FAILED,
    /** A rank is out of range, or already taken. */
    RANK,
    /** The memory cannot be attached to a window. */
    RMA_ATTACH,
    /** The call does not apply to this flavour of window. */
    RMA_FLAVOR,
    /** The access lies outside the target's memory. */
    RMA_RANGE,
    /** The call is not allowed in the current epoch. */
    RMA_SYNC,
    /** A root is out of range, or ranks disagree on it. */
    ROOT,
    /** A size is invalid, or ranks disagree on it. */
    SIZE,
    /** The time allowed has passed. */
    TIMEOUT,
    /** The receiving side is shorter than the sending side. */
    TRUNCATE,
    /** A datatype is invalid, or does not match the other side's. */
    TYPE,
    /** This platform or JVM lacks something that the call needs. */
    UNSUPPORTED_OPERATION,
    /** The window is closed, or does not exist. */
    WIN
}
