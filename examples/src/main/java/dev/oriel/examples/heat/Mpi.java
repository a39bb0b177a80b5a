package dev.oriel.examples.heat;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * A communicator of Open MPI, with the few calls that the example needs. It loads {@code libmpi.so.40} and relies on
 * Open MPI's handles being addresses, so it does not work with MPICH.
 */
@SuppressWarnings("restricted")
final class Mpi {
    static final int PROC_NULL = -2;

    private static final SymbolLookup LIBRARY = SymbolLookup.libraryLookup("libmpi.so.40", Arena.global());
    private static final MemorySegment DOUBLE = LIBRARY.findOrThrow("ompi_mpi_double");
    private static final MemorySegment STATUS_IGNORE = MemorySegment.NULL;
    private static final int TAG = 0;
    private static final Map<String, MethodHandle> FUNCTIONS = new HashMap<>();

    private final MemorySegment comm;

    private Mpi(MemorySegment comm) {
        this.comm = comm;
    }

    /** Returns {@code MPI_COMM_WORLD}. */
    static Mpi init() {
        call("MPI_Init", MemorySegment.NULL, MemorySegment.NULL);
        return new Mpi(LIBRARY.findOrThrow("ompi_mpi_comm_world"));
    }

    static void finish() {
        call("MPI_Finalize");
    }

    int rank() {
        return query("MPI_Comm_rank");
    }

    int size() {
        return query("MPI_Comm_size");
    }

    void barrier() {
        call("MPI_Barrier", comm);
    }

    Mpi split(int color) {
        MemorySegment result = Arena.ofAuto().allocate(ADDRESS);
        call("MPI_Comm_split", comm, color, rank(), result);
        return new Mpi(result.get(ADDRESS, 0));
    }

    /** Sends and receives doubles. MPI gets the segments' own addresses: nothing is copied on the way to it. */
    void sendReceive(MemorySegment send, int destination, MemorySegment receive, int source) {
        int count = Math.toIntExact(send.byteSize() / Double.BYTES);
        call(
                "MPI_Sendrecv",
                send,
                count,
                DOUBLE,
                destination,
                TAG,
                receive,
                count,
                DOUBLE,
                source,
                TAG,
                comm,
                STATUS_IGNORE);
    }

    private int query(String function) {
        MemorySegment result = Arena.ofAuto().allocate(JAVA_INT);
        call(function, comm, result);
        return result.get(JAVA_INT, 0);
    }

    /** Boxing is cheap beside a message between hosts. A constant handle and {@code invokeExact} would avoid it. */
    private static void call(String function, Object... arguments) {
        int error;
        try {
            error = (int) FUNCTIONS
                    .computeIfAbsent(function, _ -> link(function, arguments))
                    .invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new IllegalStateException("Cannot call " + function, e);
        }
        if (error != 0) {
            throw new IllegalStateException(function + " failed with error " + error);
        }
    }

    private static MethodHandle link(String function, Object[] arguments) {
        MemoryLayout[] parameters = Arrays.stream(arguments)
                .map(argument -> argument instanceof Integer ? JAVA_INT : ADDRESS)
                .toArray(MemoryLayout[]::new);
        return Linker.nativeLinker()
                .downcallHandle(LIBRARY.findOrThrow(function), FunctionDescriptor.of(JAVA_INT, parameters));
    }
}
