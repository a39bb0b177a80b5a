package dev.oriel.bench;

import dev.oriel.affinity.Pinning;
import dev.oriel.bench.peers.OpenMpi;
import dev.oriel.bench.peers.Programs;
import dev.oriel.bench.reports.Figure;
import dev.oriel.bench.reports.Match;
import dev.oriel.bench.reports.Report.RateRun;
import dev.oriel.bench.reports.Result;
import dev.oriel.bench.reports.Result.Jvm;
import dev.oriel.bench.reports.Sample;
import dev.oriel.bench.workloads.ColdStarts;
import dev.oriel.bench.workloads.Effort;
import dev.oriel.bench.workloads.Rig;
import dev.oriel.bench.workloads.Row;
import dev.oriel.bench.workloads.Row.Cast;
import dev.oriel.bench.workloads.Row.JvmRival;
import dev.oriel.bench.workloads.Row.Launch;
import dev.oriel.bench.workloads.Row.MpiRival;
import dev.oriel.bench.workloads.Row.Rival;
import dev.oriel.bench.workloads.Row.Section;
import dev.oriel.bench.workloads.Tour;
import dev.oriel.jmh.BenchmarkJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Measures rows, Oriel and its rivals by turns. This JVM is itself the one that a mixed workload warms. */
final class Session implements AutoCloseable {
    /** How often a rival is measured again, in the hope that the host returns to a state that Oriel was in. */
    private static final int RETRIES = 3;

    private static final int JVMS_FOR_SLOWEST = 10;

    private final Request request;
    private final Path aeron;
    private final List<String> notes = new ArrayList<>();
    private @Nullable OpenMpi mpi;
    private boolean toured;

    Session(Request request) {
        this.request = request;
        aeron = request.lib().resolve("bench/peers/aeron-all.jar");
        if (!request.peers()) {
            return;
        }
        try {
            mpi = new OpenMpi();
        } catch (IOException e) {
            notes.add("Open MPI is missing (" + e.getMessage() + "). Install it with: " + OpenMpi.INSTALL);
        }
        if (!Files.isRegularFile(aeron)) {
            notes.add("Aeron is missing. Install it with: mvn dependency:copy -Dartifact=io.aeron:aeron-all:1.49.3"
                    + " -Dmdep.stripVersion -DoutputDirectory=" + aeron.getParent());
        }
    }

    /** Returns what a reader has to know about peers that are missing. */
    List<String> notes() {
        return List.copyOf(notes);
    }

    @Nullable
    String mpiVersion() {
        return mpi == null ? null : mpi.version();
    }

    List<Result> measure(Row row) throws IOException {
        Effort effort = Effort.of(row, request.thorough());
        Map<Jvm, List<Sample>> ours = new EnumMap<>(Jvm.class);
        Map<Rival, List<Sample>> theirs = new LinkedHashMap<>();
        row.rivals().stream().filter(this::isPresent).forEach(rival -> theirs.put(rival, new ArrayList<>()));
        List<Jvm> jvms = row.section() == Section.MAIN ? request.jvms() : List.of(Jvm.ORDINARY);
        if (row.cast().needsFreshJvms()) {
            jvms = jvms.stream().filter(Jvm.FRESH::equals).toList();
        }
        if (row.cast() != Cast.CROWD) {
            Jobs.dismissCrowds();
        }
        for (int round = 0; round < effort.rounds(); round++) {
            for (Jvm jvm : jvms) {
                ours.computeIfAbsent(jvm, _ -> new ArrayList<>()).addAll(sampleOriel(row, jvm, effort));
                if (jvm == jvms.getFirst()) {
                    for (Map.Entry<Rival, List<Sample>> rival : theirs.entrySet()) {
                        rival.getValue().addAll(sample(row, rival.getKey(), effort));
                    }
                }
            }
        }
        for (Map.Entry<Rival, List<Sample>> rival : theirs.entrySet()) {
            for (int retry = 0; retry < RETRIES && !comparable(ours.values(), rival.getValue()); retry++) {
                rival.getValue().addAll(sample(row, rival.getKey(), effort));
            }
        }
        List<Result> results = new ArrayList<>();
        ours.forEach((jvm, samples) -> {
            if (theirs.isEmpty()) {
                results.addAll(Result.alone(row, jvm, samples));
            }
            theirs.forEach((rival, others) -> results.addAll(Result.against(row, jvm, samples, rival, others)));
        });
        return results;
    }

    /** Measures the latency of a channel at fixed rates, and then that of Aeron if it is there. */
    List<RateRun> measureLatency() throws IOException {
        Jobs.dismissCrowds();
        Pinning.unpin(); // or the new JVMs would inherit this thread's one CPU
        int seconds = request.thorough() ? 10 : 1;
        List<RateRun> runs = new ArrayList<>(FixedRates.measure(FixedRates.ORIEL, seconds, List.of()));
        if (request.peers() && Files.isRegularFile(aeron)) {
            runs.addAll(FixedRates.measure(JvmRival.AERON, seconds, jvmOptions(JvmRival.AERON)));
        }
        return runs;
    }

    private static boolean comparable(Collection<List<Sample>> ours, List<Sample> theirs) {
        return ours.stream().noneMatch(samples -> Match.find(samples, theirs).isEmpty());
    }

    private boolean isPresent(Rival rival) {
        return switch (rival) {
            case MpiRival _ -> mpi != null;
            case JvmRival _ -> request.peers() && (!isAeron(rival) || Files.isRegularFile(aeron));
        };
    }

    private static boolean isAeron(Rival rival) {
        return rival.name().equals(JvmRival.AERON);
    }

    private List<Sample> sampleOriel(Row row, Jvm jvm, Effort effort) throws IOException {
        Launch launch = row.launch();
        if (launch != null) {
            return sampleLaunches(row, launch);
        } else if (row.cast() == Cast.SLOWEST_JVM) {
            List<List<Sample>> jvms = new ArrayList<>();
            while (jvms.size() < JVMS_FOR_SLOWEST) {
                jvms.add(Jmh.sample(row, RowBenchmark.ORIEL, jvm, effort, List.of()));
            }
            return Collections.max(
                    jvms,
                    Comparator.comparingDouble(samples -> Figure.of(samples).nanos()));
        } else if (jvm == Jvm.ORDINARY && !toured) {
            toured = true;
            BenchmarkJob job = Jobs.shared(Cast.PAIR, 2);
            job.load(comm -> Rig.build(comm, Tour::new));
            job.run(Tour.STEPS);
            Pinning.unpin(); // or the forks and mpirun would inherit this thread's one CPU
        }
        return Jmh.sample(row, RowBenchmark.ORIEL, jvm, effort, List.of());
    }

    private List<Sample> sampleLaunches(Row row, Launch launch) throws IOException {
        List<String> options = launch.bound() ? List.of("--bind-to", "core") : List.of();
        String steps = Integer.toString(launch.steps());
        List<Sample> samples = new ArrayList<>();
        while (samples.size() < launch.times()) {
            long start = System.nanoTime();
            String output = Programs.runTwoRanks(request.lib(), ColdStarts.class, options, launch.work(), steps);
            samples.add(
                    row.cast() == Cast.WHOLE_PROGRAM
                            ? Sample.since(start)
                            : Sample.once(
                                    Double.parseDouble(output.lines().toList().getLast())));
        }
        return samples;
    }

    private List<Sample> sample(Row row, Rival rival, Effort effort) throws IOException {
        if (rival instanceof MpiRival c && mpi != null) {
            Launch launch = row.launch();
            return launch != null ? mpi.sampleLaunches(row, c.work(), launch) : mpi.sample(row, c.work(), effort);
        }
        return Jmh.sample(row, row.rivals().indexOf(rival), Jvm.FRESH, effort, jvmOptions(rival.name()));
    }

    private List<String> jvmOptions(String rival) {
        return switch (rival) {
            // The boot class path comes first, so Aeron finds its own Agrona and not the one that Oriel uses.
            case JvmRival.AERON ->
                List.of("-Xbootclasspath/a:" + aeron, "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED");
            case JvmRival.CHRONICLE_MAP ->
                List.of(
                        "-Dchronicle.analytics.disable=true",
                        "-Dchronicle.announcer.disable=true",
                        "-Dslf4j.internal.verbosity=ERROR",
                        "--add-opens=java.base/java.lang=ALL-UNNAMED",
                        "--add-opens=java.base/java.lang.reflect=ALL-UNNAMED",
                        "--add-opens=java.base/java.io=ALL-UNNAMED",
                        "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                        "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED",
                        "--add-exports=jdk.compiler/com.sun.tools.javac.file=ALL-UNNAMED",
                        "--add-opens=jdk.compiler/com.sun.tools.javac=ALL-UNNAMED",
                        "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED");
            default -> List.of();
        };
    }

    /** Drops the ranks that a failed row may have left in any state. The next row starts new ones. */
    void reset() {
        toured = false;
        Jobs.closeAll();
        if (mpi != null) {
            mpi.stop();
        }
    }

    @Override
    public void close() throws IOException {
        try (OpenMpi _ = mpi) {
            Jobs.closeAll();
        }
    }
}
