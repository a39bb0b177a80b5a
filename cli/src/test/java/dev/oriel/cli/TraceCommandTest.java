package dev.oriel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.cli.OrielProcess.Result;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TraceCommandTest {
    private static final String GOLDEN = "../ipc/src/test/golden";

    @Test
    void onlyARaceExitsWithOne(@TempDir Path empty) throws Exception {
        Result race = OrielProcess.run("trace", "check", GOLDEN);
        assertThat(race.out()).contains("rank 1: put at Golden.main(Golden.java:");
        assertThat(race.exitCode()).isOne();

        Result absent = OrielProcess.run("trace", "check", empty.toString());
        assertThat(absent.err()).contains("no journal in " + empty);
        assertThat(absent.exitCode()).isEqualTo(2);

        Result unwritable = OrielProcess.run("trace", "timeline", GOLDEN, "-o", empty.toString());
        assertThat(unwritable.err()).contains("Cannot write " + empty);
        assertThat(unwritable.exitCode()).isEqualTo(2);
    }
}
