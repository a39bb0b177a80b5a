package dev.oriel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.cli.OrielProcess.Result;
import dev.oriel.examples.Catalogue;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExampleCommandTest {
    @Test
    void listsEveryExample() throws Exception {
        String out = OrielProcess.run("example").out();
        assertThat(Catalogue.ENTRIES).allSatisfy(entry -> assertThat(out).contains(entry.name(), entry.summary()));
    }

    @Test
    void launchOptionsMixWithTheExamplesOwn() throws Exception {
        Result result = OrielProcess.run("example", "epochs", "--tag-output", "--rounds", "7", "-n", "2");
        assertThat(result.out()).contains("[0] PSCW: every number arrived after 7 rounds");
        assertThat(result.err()).isEmpty();
        assertThat(result.exitCode()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"--env=ORIEL_DIR=", "-Doriel.dir="})
    void aRankInTheLauncherFollowsTheOthersToTheirDirectory(String option, @TempDir Path files) throws Exception {
        Result result = OrielProcess.run("example", "market", "-n", "1", "--quotes", "20", option + files);
        assertThat(result.out()).as(result.err()).contains("No reader saw a torn quote");
        assertThat(result.exitCode()).isZero();
        assertThat(files).isEmptyDirectory();
    }

    @Test
    void helpShowsBothKindsOfOption() throws Exception {
        assertThat(OrielProcess.run("example", "epochs", "--help").out()).contains("--rounds N", "--bind-to");
    }

    @Test
    void aMistakeGetsOneLine() throws Exception {
        Result option = OrielProcess.run("example", "epochs", "--rounds", "-1");
        assertThat(option.exitCode()).isEqualTo(2);
        assertThat(option.err().lines()).singleElement().asString().contains("--rounds is '-1'", "from 1");

        Result name = OrielProcess.run("example", "epoch");
        assertThat(name.exitCode()).isEqualTo(2);
        assertThat(name.err().lines()).singleElement().asString().contains("no example 'epoch'", "epochs");
    }
}
