package dev.oriel.examples.bfs;

import dev.oriel.Communicator;
import dev.oriel.examples.Example;
import dev.oriel.examples.Options;
import dev.oriel.examples.UsageException;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.IntSummaryStatistics;
import org.jspecify.annotations.Nullable;

/** Finds how far each vertex of a {@link PartitionedGraph} is from one of them, and compares with a serial search. */
public final class BreadthFirstSearch implements Example {
    private static final int EDGES_PER_VERTEX = 4;
    private static final long SEED = 1;

    private final @Nullable String file;
    private final int vertices;
    private final @Nullable Long sourceLabel;

    public BreadthFirstSearch(Options options) {
        file = options.text("--edges", "FILE", "An edge list (default: a random graph)");
        vertices = options.integer("--vertices", 250_000, 1, 20_000_000, "The size of the random graph");
        String source = options.text("--source", "VERTEX", "Where to start (default: the lowest vertex)");
        try {
            sourceLabel = source == null ? null : Long.valueOf(source);
        } catch (NumberFormatException e) {
            throw new UsageException("--source is '" + source + "', but must be a whole number");
        }
    }

    @Override
    public void run() {
        try (Communicator world = Communicator.world()) {
            // Only the root reads the file and sees the whole graph.
            Graph whole = world.rank() == PartitionedGraph.ROOT ? loadOrAbort(world) : null;
            int source = (int) world.broadcastLong(PartitionedGraph.ROOT, whole == null ? 0 : sourceIn(whole));
            PartitionedGraph graph = new PartitionedGraph(world, whole);

            long startNs = System.nanoTime();
            int[] distances = graph.distancesFrom(source);
            double seconds = (System.nanoTime() - startNs) / 1e9;
            if (whole != null) {
                check(whole, source, distances);
                System.out.printf("The search took %.3f s, and matches a serial one%n", seconds);
            }
        }
    }

    /** An exception here would reach the other ranks as a failed peer, and bury the message under theirs. */
    private Graph loadOrAbort(Communicator world) {
        try {
            Graph graph = file == null ? Graph.random(vertices, EDGES_PER_VERTEX * vertices, SEED) : read(file);
            if (sourceIn(graph) < 0) {
                throw new UsageException("--source is " + sourceLabel + ", but no edge has that vertex");
            }
            return graph;
        } catch (UsageException e) {
            System.err.println(e.getMessage());
            world.abort(2);
            throw e;
        }
    }

    private static Graph read(String file) {
        try (InputStream input = new FileInputStream(file)) {
            return new Graph(EdgeList.read(input, note -> System.err.println(file + ": " + note)));
        } catch (FileNotFoundException e) {
            throw new UsageException("Cannot read " + e.getMessage());
        } catch (IOException e) {
            throw new UsageException(file + ": " + e.getMessage());
        }
    }

    private int sourceIn(Graph graph) {
        return sourceLabel == null ? 0 : graph.vertexOf(sourceLabel);
    }

    private static void check(Graph graph, int source, int[] distances) {
        int[] expected = graph.distancesFrom(source);
        int wrong = Arrays.mismatch(distances, expected);
        if (wrong >= 0) {
            throw new IllegalStateException("Vertex " + graph.labelOf(wrong) + " has the distance " + distances[wrong]
                    + ", not " + expected[wrong]);
        }
        IntSummaryStatistics reached = Arrays.stream(distances)
                .filter(distance -> distance != Graph.UNREACHED)
                .summaryStatistics();
        System.out.printf("%d vertices, %d edges%n", graph.vertexCount(), graph.edgeCount());
        System.out.printf(
                "From vertex %d: %d reached, the farthest at distance %d, the mean at %.3f%n",
                graph.labelOf(source), reached.getCount(), reached.getMax(), reached.getAverage());
    }
}
