package dev.oriel.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.oriel.cli.OrielProcess.Result;
import dev.oriel.examples.Catalogue;
import dev.oriel.testing.ClassArchive;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** People copy the examples, so none may have a race; and the check may find none where there is none. */
class TracedExamplesTest {
    static final List<String> RUNS = List.of(
            "halo -n 2 --grid 16 --steps 10",
            "halo -n 2 --grid 16 --steps 10 --sync fence",
            "halo -n 2 --grid 16 --steps 10 --sync pscw",
            "halo -n 2 --grid 16 --steps 10 --sync lock",
            "hybrid -n 2 --grid 16 --steps 10 --groups 1",
            "flow -n 2 --rows 16 --steps 5",
            "cg -n 2 --unknowns 200",
            "epochs -n 2 --rounds 10",
            "hashtable -n 2 --keys 50 --updates 200",
            "bfs -n 2 --vertices 200",
            "matrix -n 2 --size 20 --tile 8",
            "market -n 1 --quotes 20 --pause 1000",
            "gateway -n 3 --bids 20",
            "cache -n 2 --threads 2 --requests 200 --keys 100 --buckets 8",
            "table -n 2 --mib 1");

    @Test
    void noExampleIsLeftOut() {
        assertThat(Catalogue.ENTRIES)
                .allSatisfy(entry -> assertThat(RUNS).anyMatch(run -> run.startsWith(entry.name() + " ")));
    }

    @ParameterizedTest
    @FieldSource("RUNS")
    @Tag("long")
    void comesOutClean(String run, @TempDir Path directory) throws Exception {
        OrielProcess.confineChronicleTo(directory);
        String[] arguments = Stream.concat(
                        Stream.of(("example " + run + " --trace journal -J-XX:TieredStopAtLevel=1").split(" ")),
                        ClassArchive.JVM_OPTIONS.stream().map(option -> "-J" + option))
                .toArray(String[]::new);
        Result example = OrielProcess.finish(
                OrielProcess.builder(arguments).directory(directory.toFile()).start());
        assumeFalse(example.err().contains("needs Open MPI"), example.err());
        assertThat(example.exitCode()).as(example.err()).isZero();

        Result check =
                OrielProcess.run("trace", "check", directory.resolve("journal").toString());
        assertThat(check.out()).containsPattern("^No race in \\d+ accesses \\([1-9]\\d+ records\\)");
        assertThat(check.exitCode()).as(check.err()).isZero();
    }
}
