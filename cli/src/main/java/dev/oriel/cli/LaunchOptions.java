package dev.oriel.cli;

import dev.oriel.cli.inspect.Inspection;
import dev.oriel.cli.inspect.Reports;
import dev.oriel.internal.config.Settings;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.launch.Launcher;
import dev.oriel.launch.RunningJob;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of every command that starts ranks. */
final class LaunchOptions {
    enum ErrorHandling {
        THROW,
        ABORT,
        FATAL
    }

    @Option(names = "-J", paramLabel = "OPTION", description = "An option for the ranks' JVMs, as in -J-Xmx2g.")
    private List<String> jvmOptions = new ArrayList<>();

    @Option(names = "-D", paramLabel = "NAME=VALUE", description = "A system property for the ranks.")
    private List<String> properties = new ArrayList<>();

    @Option(
            names = {"-e", "--env"},
            paramLabel = "NAME=VALUE",
            description = "An environment variable for the ranks.")
    private Map<String, String> environment = new LinkedHashMap<>();

    @Option(names = "--tag-output", description = "Start each line of output with its rank.")
    private boolean tagOutput;

    @Option(names = "--keep-going", description = "Leave the other ranks running when one fails.")
    private boolean keepGoing;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "After this time, such as 30s or 5m, show who waits for whom and end the job.")
    private @Nullable String timeout;

    @Option(
            names = "--grace",
            paramLabel = "TIME",
            description = "How long ranks have to end after SIGTERM (default: 2s).")
    private @Nullable String grace;

    @Option(
            names = "--on-error",
            paramLabel = "throw|abort|fatal",
            description = "The ranks' error handler (default: throw).")
    private @Nullable ErrorHandling onError;

    @Mixin
    private BindingOptions binding = new BindingOptions();

    @Mixin
    private TraceOptions trace = new TraceOptions();

    /** Returns a class path with what these options need besides. */
    String complete(String classPath) {
        return trace.isOn() ? Library.withTracing(classPath) : Library.withLogging(classPath);
    }

    /** Runs a job with these options and this command's standard streams, and returns its exit code. */
    int run(Launcher launcher, int size) {
        applyTo(launcher);
        try (RunningJob job = launcher.start(size)) {
            SignalForwarding.toRanksOf(job, size);
            return job.await();
        }
    }

    /** Gives a launcher these options and this command's standard streams. */
    void applyTo(Launcher launcher) {
        launcher.inheritInput(true).tagOutput(tagOutput).keepGoing(keepGoing);
        binding.applyTo(launcher);
        trace.applyTo(launcher);
        useClassArchive(launcher);
        launcher.jvmOptions(jvmOptions.toArray(new String[0]));
        for (String property : properties) {
            launcher.jvmOptions("-D" + property);
        }
        environment.forEach(launcher::environment);
        if (onError != null) {
            launcher.environment("ORIEL_ERROR_HANDLER", onError.name().toLowerCase(Locale.ROOT));
        }
        if (grace != null) {
            launcher.grace(Settings.parseDuration("--grace", grace));
        }
        if (timeout != null) {
            launcher.timeout(Settings.parseDuration("--timeout", timeout), LaunchOptions::reportHang);
        }
    }

    /** Gives the ranks the archive that {@code bin/oriel} has made, unless the user's options might not suit it. */
    private void useClassArchive(Launcher launcher) {
        String archive = System.getProperty("oriel.rank.archive");
        if (archive != null && jvmOptions.stream().noneMatch(option -> option.startsWith("-XX:"))) {
            launcher.jvmOptions("-XX:SharedArchiveFile=" + archive, "-Xlog:cds*=off,aot*=off");
        }
    }

    private static void reportHang(RunningJob job) {
        JobFolder folder = JobFolder.of(job.directory(), job.name());
        if (folder.exists()) {
            System.err.println(Reports.details(Inspection.of(folder)));
        }
    }
}
