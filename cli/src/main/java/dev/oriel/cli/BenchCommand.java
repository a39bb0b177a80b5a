package dev.oriel.cli;

import dev.oriel.launch.Launcher;
import dev.oriel.launch.RunningJob;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Starts the benchmarks in a JVM of their own: this one is tuned to start quickly, and has no optimising compiler. */
@Command(name = "bench", description = "Measure Oriel on this machine, alone or beside its peers.", sortOptions = false)
final class BenchCommand implements Callable<Integer> {
    enum Jvm {
        FRESH,
        ORDINARY
    }

    @Option(names = "--peers", description = "Do the same work on Open MPI, Aeron and Chronicle Map, and compare.")
    private boolean peers;

    @Option(names = "--all", description = "Run every row but those of --scaling, and not only the headline ones.")
    private boolean all;

    @Option(names = "--long", description = "Take more and longer samples.")
    private boolean thorough;

    @Option(names = "--scaling", description = "Add costs from 2 to 32 ranks, control memory and start-up time.")
    private boolean scaling;

    @Option(
            names = "--jvm",
            paramLabel = "fresh|ordinary",
            description = "Run the main rows only in a JVM each, or only in one that has done much else.")
    private @Nullable Jvm jvm;

    @Option(names = "--json", paramLabel = "FILE", description = "Write the results as JSON.")
    private @Nullable Path json;

    @Option(names = "--report", paramLabel = "DIR", description = "Write Markdown, JSON and SVG charts into a folder.")
    private @Nullable Path report;

    @Option(names = "--list", description = "Name the rows, and measure nothing.")
    private boolean list;

    @Option(names = "-J", paramLabel = "OPTION", description = "An option for all measured JVMs: -J-XX:+UseZGC.")
    private List<String> jvmOptions = new ArrayList<>();

    @Parameters(paramLabel = "FILTER", description = "Rows to run: put-8b, put, latency, main, sweep/get, ...")
    private List<String> filters = new ArrayList<>();

    @Override
    public Integer call() {
        String lib = System.getProperty("oriel.lib", "lib");
        Launcher launcher = Launcher.of("dev.oriel.bench.Bench")
                .arguments(filters.toArray(new String[0]))
                .classPath(String.join(
                        File.pathSeparator,
                        Library.withLogging(System.getProperty("java.class.path")),
                        lib + "/bench/*",
                        lib + "/bench/peers/chronicle-map/*"))
                .jvmOptions("--sun-misc-unsafe-memory-access=allow", "-Dstdout.encoding=UTF-8", "-Doriel.lib=" + lib)
                .jvmOptions(jvmOptions.toArray(new String[0]));
        pass(launcher, "peers", peers);
        pass(launcher, "all", all);
        pass(launcher, "long", thorough);
        pass(launcher, "scaling", scaling);
        pass(launcher, "list", list);
        pass(launcher, "jvm", jvm);
        pass(launcher, "json", json);
        pass(launcher, "report", report);
        try (RunningJob job = launcher.start(1)) {
            return job.await();
        }
    }

    private static void pass(Launcher launcher, String name, @Nullable Object value) {
        if (value != null) {
            launcher.jvmOptions("-Doriel.bench." + name + "=" + value);
        }
    }
}
