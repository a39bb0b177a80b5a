package dev.oriel.examples.bfs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.examples.Examples;
import dev.oriel.examples.Examples.Result;
import dev.oriel.examples.Examples.WithOneTwoAndFiveRanks;
import dev.oriel.junit.RankTest;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BreadthFirstSearchTest {
    @WithOneTwoAndFiveRanks
    void aRandomGraphGivesTheSerialDistances(int ranks) throws Exception {
        assertThat(Examples.output("bfs", ranks, "--vertices", "3001")).contains("12004 edges", "matches a serial one");
    }

    @Test
    void aFileMayHaveSparseLabelsLoopsAndIslands(@TempDir Path folder) throws Exception {
        Path file = Files.writeString(folder.resolve("my graph.csv"), "from,to\n5,9000000000\n5,-1\n-1,-1\n70,80\n");
        assertThat(Examples.output("bfs", 2, "--edges", file.toString(), "--source", "9000000000"))
                .contains("5 vertices, 4 edges", "From vertex 9000000000: 3 reached, the farthest at distance 2");
    }

    @Test
    void aBadLineEndsTheJobWithItsNumberAndNoStackTrace(@TempDir Path folder) throws Exception {
        Path file = Files.writeString(folder.resolve("bad.txt"), "1 2\n2 x\n");
        Result result = Examples.run("bfs", 2, "--edges", file.toString());
        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.err()).containsOnlyOnce("bad.txt: line 2: \"x\"").doesNotContain("Exception");
    }

    @RankTest(ranks = 3)
    void ranksMayOutnumberVertices(Communicator comm) {
        Graph whole = comm.rank() == 0 ? new Graph(new long[] {4, 8}) : null;
        int[] distances = new PartitionedGraph(comm, whole).distancesFrom(1);
        assertThat(distances).isEqualTo(comm.rank() == 0 ? new int[] {1, 0} : new int[0]);
    }
}
