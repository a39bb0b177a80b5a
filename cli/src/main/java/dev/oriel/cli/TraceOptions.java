package dev.oriel.cli;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.trace.Trace;
import dev.oriel.ipc.journal.Journal;
import dev.oriel.launch.Launcher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that make ranks keep a journal. */
final class TraceOptions {
    @Option(names = "--trace", paramLabel = "DIR", description = "Record every rank's calls, for oriel trace.")
    private @Nullable Path directory;

    @Option(names = "--trace-sites", description = "Record the source line of each call too, which is slower.")
    private boolean sites;

    boolean isOn() {
        return directory != null || Trace.ON;
    }

    void applyTo(Launcher launcher) {
        if (directory != null) {
            prepare(directory);
            launcher.environment(Trace.SETTING, directory.toAbsolutePath().toString());
        }
        if (sites) {
            if (!isOn()) {
                throw new RmaException(ErrorClass.ARG, "--trace-sites needs --trace DIR");
            }
            launcher.environment(Trace.SITES_SETTING, "true");
        }
    }

    /** An earlier run's races would be taken for this one's. */
    private static void prepare(Path directory) {
        try {
            if (!Journal.queuesIn(Files.createDirectories(directory)).isEmpty()) {
                throw new RmaException(
                        ErrorClass.ARG, directory + " holds a journal already: remove it, or trace to another folder");
            }
        } catch (IOException e) {
            throw new RmaException(ErrorClass.IO, "Cannot write a journal in " + directory + ": " + e, e);
        }
    }
}
