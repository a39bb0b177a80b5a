package dev.oriel.bench.peers;

import dev.oriel.affinity.Topology;
import dev.oriel.bench.reports.Sample;
import dev.oriel.bench.workloads.Effort;
import dev.oriel.bench.workloads.Row;
import dev.oriel.bench.workloads.Row.Cast;
import dev.oriel.bench.workloads.Row.Launch;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Compiles {@code peer.c} and takes samples from it. Its ranks stay up between rows, asleep. */
public final class OpenMpi implements AutoCloseable {
    public static final String INSTALL = "sudo apt-get install openmpi-bin libopenmpi-dev";

    /** The first includes the others. */
    private static final List<String> SOURCES = List.of("peer.c", "collectives.c", "solvers.c");

    private final String version;
    private final Path program;
    private List<String> command = List.of();
    private @Nullable Process mpirun;

    /** Throws if Open MPI or a C compiler is missing. */
    public OpenMpi() throws IOException {
        version = Programs.output("mpirun", "--version").lines().findFirst().orElse("");
        if (!version.contains("Open MPI") && !version.contains("OpenRTE")) {
            throw new IOException("mpirun is another MPI's: " + version);
        }
        Path folder = Files.createTempDirectory("oriel-bench");
        program = folder.resolve("peer");
        Path source = folder.resolve(SOURCES.getFirst());
        try {
            for (String name : SOURCES) {
                try (InputStream in = Objects.requireNonNull(OpenMpi.class.getResourceAsStream(name))) {
                    Files.copy(in, folder.resolve(name));
                }
            }
            Programs.output("mpicc", "-O3", "-march=native", "-pthread", source.toString(), "-o", program.toString());
        } catch (IOException e) {
            Programs.deleteTree(folder);
            throw e;
        }
    }

    public String version() {
        return "Open MPI " + version.substring(version.lastIndexOf(' ') + 1);
    }

    /** Starts {@code mpirun} anew for each sample, and times all of it or only the steps, as the row says. */
    public List<Sample> sampleLaunches(Row row, String work, Launch launch) throws IOException {
        stop();
        List<Sample> samples = new ArrayList<>();
        while (samples.size() < launch.times()) {
            long start = System.nanoTime();
            Sample step = request(row, work, 1, 0, launch.steps()).getFirst();
            stop();
            samples.add(
                    row.cast() == Cast.WHOLE_PROGRAM
                            ? Sample.since(start)
                            : Sample.once(step.nanos() * launch.steps()));
        }
        return samples;
    }

    public List<Sample> sample(Row row, String work, Effort effort) throws IOException {
        return request(row, work, effort.samples(), effort.sampleMillis(), 0);
    }

    private List<Sample> request(Row row, String work, int count, int millis, int steps) throws IOException {
        Process process = started(row);
        int workers = row.cast() == Cast.SOLO ? 1 : row.ranks();
        Writer requests = process.outputWriter(StandardCharsets.UTF_8);
        requests.write("%s %s %s %s %s %s\n".formatted(work, row.bytes(), workers, count, millis, steps));
        requests.flush();
        BufferedReader answers = process.inputReader(StandardCharsets.UTF_8);
        List<Sample> samples = new ArrayList<>();
        while (samples.size() < count) {
            String line = answers.readLine();
            if (line == null) {
                throw new IOException("Open MPI has failed on the row " + row.name());
            }
            if (line.startsWith("sample ")) {
                double[] numbers = Arrays.stream(line.split(" "))
                        .skip(1)
                        .mapToDouble(Double::parseDouble)
                        .map(number -> number < 0 ? Double.NaN : number)
                        .toArray();
                samples.add(Sample.of(numbers[0], numbers[1], numbers[2]));
            }
        }
        return samples;
    }

    private Process started(Row row) throws IOException {
        List<String> wanted = commandFor(row);
        if (mpirun == null || !wanted.equals(command)) {
            stop();
            command = wanted;
            mpirun = new ProcessBuilder(wanted)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
        }
        return mpirun;
    }

    /** Pinned ranks pin themselves, to the very CPUs that Oriel's get. Ranks that share a CPU yield while they wait. */
    private List<String> commandFor(Row row) {
        Topology topology = Topology.current();
        String options = "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca osc sm --mca pml ob1"
                + " --mca btl self,vader --mca mpi_yield_when_idle "
                + (row.ranks() > topology.cpus().size() ? 1 : 0) + " -n " + row.ranks();
        List<String> words = new ArrayList<>(List.of(options.split(" ")));
        words.add(program.toString());
        if (row.cast() != Cast.CROWD) {
            topology.plan("compact", row.ranks()).forEach(cpu -> words.add(Integer.toString(cpu.id())));
        }
        return words;
    }

    /** The program ends when its input does, so also when this JVM is killed. */
    public void stop() {
        Process process = mpirun;
        mpirun = null;
        if (process != null) {
            try {
                process.getOutputStream().close();
                process.waitFor(10, TimeUnit.SECONDS);
            } catch (IOException _) {
                // it has ended already
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
            } finally {
                process.destroy();
            }
        }
    }

    @Override
    public void close() throws IOException {
        stop();
        Programs.deleteTree(Objects.requireNonNull(program.getParent()));
    }
}
