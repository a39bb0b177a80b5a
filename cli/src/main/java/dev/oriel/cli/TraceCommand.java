package dev.oriel.cli;

import dev.oriel.ipc.journal.Journal;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "trace",
        description = "Analyse the journal of a run with --trace.",
        synopsisSubcommandLabel = "(check | timeline | summary) DIR")
final class TraceCommand {
    private static final int RACE = 1;
    private static final int FAILED = 2;

    private interface Reading {
        int read(Journal journal, PrintWriter out);
    }

    @Command(description = "Find conflicting accesses that nothing orders. Exits with 1 if there is one.")
    int check(@Parameters(paramLabel = "DIR") Path directory) {
        return read(directory, (journal, out) -> journal.check(out) ? RACE : 0);
    }

    @Command(description = "Write each rank's epochs and waits to a file that Perfetto opens.")
    int timeline(
            @Parameters(paramLabel = "DIR") Path directory,
            @Option(
                            names = {"-o", "--output"},
                            paramLabel = "FILE",
                            description = "Default: DIR/timeline.json.")
                    @Nullable
                    Path output) {
        Path file = output == null ? directory.resolve("timeline.json") : output;
        return read(directory, (journal, out) -> {
            try (Writer json = Files.newBufferedWriter(file)) {
                journal.writeTimeline(json);
            } catch (IOException | UncheckedIOException e) {
                return fail("Cannot write " + file + ": " + e);
            }
            out.println("Wrote " + file);
            return 0;
        });
    }

    @Command(description = "Print the bytes between each pair of ranks, and the time spent waiting.")
    int summary(@Parameters(paramLabel = "DIR") Path directory) {
        return read(directory, (journal, out) -> {
            journal.summarize(out);
            return 0;
        });
    }

    /** No failure may exit with 1, which a script takes for a race. */
    private static int read(Path directory, Reading reading) {
        try {
            if (Journal.queuesIn(directory).isEmpty()) {
                return fail("There is no journal in " + directory + "; oriel run --trace DIR writes one");
            }
            try (Journal journal = new Journal(directory)) {
                PrintWriter out = new PrintWriter(System.out, false, System.out.charset());
                int code = reading.read(journal, out);
                out.flush();
                journal.damage().forEach(TraceCommand::fail);
                return journal.damage().isEmpty() ? code : FAILED;
            }
        } catch (IOException | UncheckedIOException | OutOfMemoryError e) {
            return fail("Cannot read the journal in " + directory + ": " + e);
        }
    }

    private static int fail(String message) {
        System.err.println("oriel: " + message);
        return FAILED;
    }
}
