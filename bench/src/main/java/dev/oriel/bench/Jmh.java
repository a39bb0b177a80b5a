package dev.oriel.bench;

import dev.oriel.bench.reports.Result.Jvm;
import dev.oriel.bench.reports.Sample;
import dev.oriel.bench.workloads.Effort;
import dev.oriel.bench.workloads.Row;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Takes samples of Java code with {@link RowBenchmark}. */
final class Jmh {
    /** The first iterations after a row's own warm-up set the compiler to work again, on JMH's code. */
    private static final int SETTLING_ITERATIONS = 4;

    private Jmh() {}

    static List<Sample> sample(Row row, int side, Jvm jvm, Effort effort, List<String> jvmOptions) throws IOException {
        // JMH's own lock would refuse a run while any other JMH runs, and its blackhole test starts two JVMs.
        System.setProperty("jmh.ignoreLock", "true");
        System.setProperty("jmh.blackhole.autoDetect", "false");
        Options options = new OptionsBuilder()
                .include(Pattern.quote(RowBenchmark.class.getName()))
                .param("row", row.name())
                .param("side", Integer.toString(side))
                .param("warmUpMillis", Integer.toString(effort.warmUpMillis()))
                .forks(jvm == Jvm.FRESH ? 1 : 0)
                .jvmArgsAppend(jvmOptions.toArray(new String[0]))
                .warmupIterations(SETTLING_ITERATIONS)
                .warmupTime(TimeValue.milliseconds(effort.warmUpMillis() / 2))
                .measurementIterations(effort.samples())
                .measurementTime(TimeValue.milliseconds(effort.sampleMillis()))
                .syncIterations(false)
                .timeout(TimeValue.minutes(3))
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT)
                .build();
        try {
            return new Runner(options)
                    .runSingle().getBenchmarkResults().stream()
                            .flatMap(fork -> fork.getIterationResults().stream())
                            .map(Jmh::sampleOf)
                            .toList();
        } catch (RunnerException e) {
            throw new IOException("The row " + row.name() + " has failed", e);
        }
    }

    private static Sample sampleOf(IterationResult iteration) {
        return new Sample(
                iteration.getPrimaryResult().getScore() / note(iteration, "steps"),
                note(iteration, "lineBefore"),
                note(iteration, "lineAfter"),
                note(iteration, "allocatedBytes"),
                note(iteration, "p50"),
                note(iteration, "p99"),
                note(iteration, "p999"));
    }

    private static double note(IterationResult iteration, String name) {
        return iteration.getRawSecondaryResults().get(name).iterator().next().getScore();
    }
}
