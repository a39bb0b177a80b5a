package dev.oriel.examples.bfs;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/** An undirected graph in compressed rows. Its vertices are numbered from 0, in the order of their labels. */
final class Graph {
    static final int UNREACHED = -1;

    private final long[] labels;
    private final int[] rowStarts;
    private final int[] neighbours;

    /** Builds the graph whose edges join the labels {@code ends[0]} and {@code ends[1]}, and so on. */
    Graph(long[] ends) {
        labels = LongStream.of(ends).sorted().distinct().toArray();
        int[] vertices = LongStream.of(ends).mapToInt(this::vertexOf).toArray();
        rowStarts = new int[labels.length + 1];
        for (int vertex : vertices) {
            rowStarts[vertex + 1]++;
        }
        Arrays.parallelPrefix(rowStarts, Integer::sum);
        neighbours = new int[ends.length];
        int[] next = rowStarts.clone();
        for (int end = 0; end < vertices.length; end++) {
            neighbours[next[vertices[end]]++] = vertices[end ^ 1];
        }
    }

    static Graph random(int vertices, int edges, long seed) {
        return new Graph(
                new SplittableRandom(seed).longs(2L * edges, 0, vertices).toArray());
    }

    int vertexCount() {
        return labels.length;
    }

    int edgeCount() {
        return neighbours.length / 2;
    }

    long labelOf(int vertex) {
        return labels[vertex];
    }

    /** Returns the vertex that has the label, or a negative number. */
    int vertexOf(long label) {
        return Arrays.binarySearch(labels, label);
    }

    /** Returns where each vertex's row starts in {@link #neighbours()}, and where the last one ends. Not a copy. */
    int[] rowStarts() {
        return rowStarts;
    }

    /** Returns all the rows, end to end. Not a copy. */
    int[] neighbours() {
        return neighbours;
    }

    /** The serial search: returns each vertex's distance from the source, or {@link #UNREACHED}. */
    int[] distancesFrom(int source) {
        int[] distances = new int[vertexCount()];
        Arrays.fill(distances, UNREACHED);
        distances[source] = 0;
        int[] queue = new int[vertexCount()];
        queue[0] = source;
        for (int head = 0, tail = 1; head < tail; head++) {
            int vertex = queue[head];
            for (int edge = rowStarts[vertex]; edge < rowStarts[vertex + 1]; edge++) {
                int neighbour = neighbours[edge];
                if (distances[neighbour] == UNREACHED) {
                    distances[neighbour] = distances[vertex] + 1;
                    queue[tail++] = neighbour;
                }
            }
        }
        return distances;
    }
}
