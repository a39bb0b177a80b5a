package dev.oriel.examples.bfs;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.oriel.Communicator;
import dev.oriel.Op;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A graph of which each rank holds one block of vertices, with their edges. */
final class PartitionedGraph {
    static final int ROOT = 0;

    // A rank's part of the search's window, in ints: the queue's length, a mark for each vertex, and the queue.
    // A mark is the vertex's distance plus one, so that a new window says "unreached" everywhere.
    private static final int QUEUE_LENGTH = 0;
    private static final int MARKS = 1;

    private final Communicator comm;
    private final int vertexCount;
    private final int blockSize;
    private final int[] rowStarts;
    private final int[] neighbours;

    /** Deals out the root's graph; the other ranks pass null. Collective. */
    PartitionedGraph(Communicator comm, @Nullable Graph whole) {
        this.comm = comm;
        vertexCount = (int) comm.broadcastLong(ROOT, whole == null ? 0 : whole.vertexCount());
        blockSize = Math.ceilDiv(vertexCount, comm.size());
        int first = firstVertex(comm.rank());
        rowStarts = fetch(whole == null ? new int[0] : whole.rowStarts(), first, firstVertex(comm.rank() + 1) + 1);
        int firstEdge = rowStarts[0];
        neighbours = fetch(whole == null ? new int[0] : whole.neighbours(), firstEdge, rowStarts[rowStarts.length - 1]);
        Arrays.setAll(rowStarts, row -> rowStarts[row] - firstEdge);
    }

    /** Searches level by level. The root gets each vertex's distance, and the others an empty array. Collective. */
    int[] distancesFrom(int source) {
        int rank = comm.rank();
        try (Window window = Window.allocate(comm, (queue() + blockSize) * Integer.BYTES, Integer.BYTES)) {
            window.lockAll();
            if (rank == ROOT) {
                visit(window, source, 0);
            }
            int head = 0;
            for (int distance = 1; ; distance++) {
                window.flushAll();
                comm.barrier();
                int tail = window.fetchAndOpInt(rank, QUEUE_LENGTH, 0, Op.NO_OP);
                // This also keeps the next level out of the queues until every rank has read its tail.
                if (comm.allReduceLong(tail - head, Op.SUM) == 0) {
                    break;
                }
                for (; head < tail; head++) {
                    int row = window.getInt(rank, queue() + head);
                    for (int edge = rowStarts[row]; edge < rowStarts[row + 1]; edge++) {
                        visit(window, neighbours[edge], distance);
                    }
                }
            }
            int[] distances = rank == ROOT ? collect(window) : new int[0];
            window.unlockAll();
            return distances;
        }
    }

    /** Of all the ranks that find a vertex, the one whose compare-and-swap wins puts it in its owner's queue. */
    private void visit(Window window, int vertex, int distance) {
        int owner = vertex / blockSize;
        int row = vertex % blockSize;
        if (window.compareAndSwapInt(owner, MARKS + row, 0, distance + 1) == 0) {
            int place = window.fetchAndOpInt(owner, QUEUE_LENGTH, 1, Op.SUM);
            window.putInt(owner, queue() + place, row);
        }
    }

    private int[] collect(Window window) {
        int[] marks = new int[vertexCount];
        for (int owner = 0; owner < comm.size(); owner++) {
            long first = firstVertex(owner);
            long bytes = (firstVertex(owner + 1) - first) * Integer.BYTES;
            window.get(owner, MARKS, MemorySegment.ofArray(marks), first * Integer.BYTES, bytes);
        }
        window.flushAll();
        return Arrays.stream(marks).map(mark -> mark - 1).toArray();
    }

    /** The root exposes an array, and each rank gets the range of it that it wants. Collective. */
    private int[] fetch(int[] exposed, int from, int to) {
        int[] range = new int[to - from];
        try (Window window = Window.allocate(comm, (long) exposed.length * Integer.BYTES, Integer.BYTES)) {
            MemorySegment.copy(exposed, 0, window.local(), JAVA_INT, 0, exposed.length);
            window.fence();
            window.get(ROOT, from, MemorySegment.ofArray(range));
            window.fence();
        }
        return range;
    }

    private int firstVertex(int rank) {
        return (int) Math.min((long) rank * blockSize, vertexCount);
    }

    private long queue() {
        return (long) MARKS + blockSize;
    }
}
