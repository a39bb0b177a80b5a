package dev.oriel.internal.collective;

import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.RmaException;

/**
 * The collective calls, and the signature by which ranks check that they are making the same one.
 *
 * <pre>
 * bits 32-63  a hash of the datatype    bits 8-15  the operation's ordinal
 * bits 16-31  the root                  bits 0-7   the call's ordinal
 * </pre>
 */
@SuppressWarnings("EnumOrdinal") // all ranks run one layout version
public enum Call {
    /** Stands in for a call that its rank has refused. */
    REFUSED("a call that failed"),
    BARRIER("barrier"),
    BROADCAST("broadcast"),
    BROADCAST_LONG("broadcastLong"),
    BROADCAST_DOUBLE("broadcastDouble"),
    REDUCE("reduce"),
    ALL_REDUCE("allReduce"),
    ALL_REDUCE_LONG("allReduceLong"),
    ALL_REDUCE_DOUBLE("allReduceDouble"),
    GATHER("gather"),
    ALL_GATHER("allGather"),
    ALL_GATHER_LONG("allGatherLong"),
    ALL_GATHER_DOUBLE("allGatherDouble"),
    SPLIT("split or duplicate"),
    ALLOCATE_SHARED("Window.allocateShared"),
    ALLOCATE("Window.allocate"),
    CREATE("Window.create"),
    CREATE_DYNAMIC("Window.createDynamic"),
    HALO_CREATE("Halo.create"),
    HALO_GATHER("Halo.gather"),
    HALO_WRITE("Halo.write"),
    HALO_READ("Halo.read"),
    GHOSTS_CREATE("Ghosts.create"),
    GATHER_COUNTED("gather with counts"),
    ALL_GATHER_COUNTED("allGather with counts"),
    SCATTER("scatter"),
    SCATTER_COUNTED("scatter with counts"),
    ALL_TO_ALL("allToAll"),
    ALL_TO_ALL_COUNTED("allToAll with counts"),
    SCAN("scan"),
    EXCLUSIVE_SCAN("exclusiveScan");

    private static final int BYTE = 0xff;

    private final String method;

    Call(String method) {
        this.method = method;
    }

    public long signature() {
        return ordinal();
    }

    long signature(int root, Op op, int type) {
        return (long) type << 32 | (long) root << 16 | (long) op.ordinal() << 8 | ordinal();
    }

    static String method(long signature) {
        return values()[(int) signature & BYTE].method;
    }

    /** Words the first difference between rank 0's call and another rank's. */
    static RmaException mismatch(long first, long firstCount, int rank, long other, long otherCount) {
        if ((byte) first != (byte) other) {
            return new RmaException(
                    ErrorClass.NOT_SAME, "Rank 0 called " + method(first) + ", but rank " + rank + " " + method(other));
        }
        if ((char) (first >>> 16) != (char) (other >>> 16)) {
            return differ(ErrorClass.ROOT, first, "root", (short) (first >>> 16), rank, (short) (other >>> 16));
        }
        if ((int) first != (int) other) {
            Op[] ops = Op.values();
            return differ(
                    ErrorClass.OP, first, "op", ops[(int) first >>> 8 & BYTE], rank, ops[(int) other >>> 8 & BYTE]);
        }
        if (first != other) {
            return new RmaException(
                    ErrorClass.TYPE, "Ranks 0 and " + rank + " passed different datatypes to " + method(first));
        }
        return differ(ErrorClass.COUNT, first, "size in bytes", firstCount, rank, otherCount);
    }

    private static RmaException differ(ErrorClass kind, long call, String what, Object first, int rank, Object other) {
        return new RmaException(
                kind,
                "Ranks disagree on the " + what + " of " + method(call) + ": " + first + " on rank 0, " + other
                        + " on rank " + rank);
    }
}
