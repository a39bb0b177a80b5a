package dev.oriel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import dev.oriel.Communicator;
import dev.oriel.JobOptions;
import dev.oriel.LockType;
import dev.oriel.Window;
import dev.oriel.WindowOptions;
import dev.oriel.cli.OrielProcess.Result;
import dev.oriel.internal.inspect.JobSnapshot;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.ipc.Channel;
import dev.oriel.ipc.Codec;
import dev.oriel.ipc.Counter;
import dev.oriel.ipc.SharedMap;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class InspectionTest {
    private static final String AWKWARD_NAME = "a \"b\" $c\\d";

    private final Path base = Suite.directory().resolve(Suite.newJobName());
    private final JobOptions options = JobOptions.defaults().withDirectory(base);

    private Result oriel(String... arguments) throws IOException, InterruptedException {
        ProcessBuilder builder = OrielProcess.builder(arguments);
        builder.environment().put("ORIEL_DIR", base.toString());
        return OrielProcess.finish(builder.start());
    }

    private Peer peer() {
        return Suite.peer().environment("ORIEL_DIR", base.toString()).start();
    }

    @Test
    void showsWhoWaitsForWhomAndThenWhatADeathLeft() throws Exception {
        try (Communicator comm = Communicator.open(AWKWARD_NAME, 0, 3, options);
                Window window = Window.open(comm, "accounts", 1 << 20, 8);
                Peer peer = peer()) {
            window.lock(0, LockType.SHARED);
            peer.run(() -> Peer.keep(
                            "window", Window.open(Communicator.open(AWKWARD_NAME, 1, 3), "accounts", 1 << 20, 8))
                    .lock(1, LockType.EXCLUSIVE));
            peer.submitAction(() -> Peer.<Window>kept("window").lock(0, LockType.EXCLUSIVE));
            CompletableFuture<Void> own = CompletableFuture.runAsync(() -> window.lock(1, LockType.SHARED));
            while (JobSnapshot.of(JobFolder.of(base, AWKWARD_NAME)).cycle().isEmpty()) {
                assertThat(own).isNotDone();
                LockSupport.parkNanos(1_000_000);
            }

            assertThat(oriel("inspect", AWKWARD_NAME).out())
                    .contains("live, 2 of 3 ranks up, 3.")
                    .contains("s in shared lock on rank 1 of window \"accounts\", for rank 1")
                    .contains("s in exclusive lock on rank 0 of window \"accounts\", for rank 0")
                    .contains("lock on rank 0: shared, held by rank 0")
                    .contains("lock on rank 1: exclusive, held by rank 1")
                    .contains("cycle: 0 -> 1 -> 0");

            peer.kill();
            own.handle((_, _) -> true).join();
            JobSnapshot report =
                    new Gson().fromJson(oriel("inspect", "--json", AWKWARD_NAME).out(), JobSnapshot.class);
            assertThat(report.name()).isEqualTo(AWKWARD_NAME);
            assertThat(report.ranks()).extracting(JobSnapshot.Rank::state).containsExactly("alive", "dead", "absent");
            assertThat(report.windows().getFirst().locks()).contains(new JobSnapshot.Lock(1, "abandoned", List.of(1)));
            assertThat(report.cycle()).isEmpty();
        }
    }

    @Test
    void cleansOnlyDeadJobsAndAPersistentOneOnlyByName() throws Exception {
        Communicator.open("kept", 0, 1, options.withPersistence(true)).close();
        Files.writeString(Files.createDirectories(base.resolve("foreign.oriel")).resolve("job"), "not a job at all");
        try (Communicator live = Communicator.open("running", 0, 2, options);
                Peer peer = peer()) {
            peer.run(() -> Peer.keep("window", Window.open(Communicator.open("killed", 0, 1), "data", 1 << 20, 1)));
            peer.kill();

            assertThat(oriel("ps").out())
                    .containsPattern("foreign +unreadable")
                    .containsPattern("kept +stored +0 of 1")
                    .containsPattern("killed +stale +0 of 1 +1 +1.0 MiB")
                    .containsPattern("running +live +1 of 2");
            assertThat(oriel("clean").out()).contains("Removed \"killed\"", "Kept \"kept\"", "Kept \"foreign\"");
            assertThat(oriel("clean", live.jobName()))
                    .isEqualTo(new Result(1, "", "oriel: Job \"running\" is running; stop its ranks first\n"));
            assertThat(oriel("inspect", "foreign").err())
                    .contains("magic number")
                    .hasLineCount(1);
            assertThat(oriel("clean", "kept").exitCode()).isZero();
            assertThat(oriel("inspect", "kept").err()).contains("There is no job \"kept\"");

            assertThat(new Gson().fromJson(oriel("ps", "--json").out(), JobSnapshot[].class))
                    .extracting(JobSnapshot::name)
                    .containsExactly("foreign", "running");
        }
    }

    @Test
    void aTimeoutReportsTheJobBeforeEndingIt() throws Exception {
        String classPath = System.getProperty("java.class.path");
        Result result = OrielProcess.run(
                "run",
                "-n",
                "2",
                "--timeout",
                "5s",
                "-Doriel.dir=" + base,
                "-cp",
                classPath,
                Mismatched.class.getName());

        assertThat(result.exitCode()).isEqualTo(124);
        assertThat(result.err())
                .contains("in fence of window \"grid\", for rank 1", "in collective, for rank 0", "cycle");
        assertThat(JobFolder.list(base)).isEmpty();
    }

    static final class Mismatched {
        private Mismatched() {}

        static void main() {
            Communicator world = Communicator.world();
            Window window =
                    Window.allocate(world, 8, 8, WindowOptions.defaults().withName("grid"));
            if (world.rank() == 0) {
                window.fence();
            } else {
                world.barrier();
            }
        }
    }

    @Test
    void showsBacklogsMapsAndCountersAsTablesJsonAndMetrics() throws Exception {
        try (Communicator comm = Communicator.open(AWKWARD_NAME, 0, 200, options.withLabel("feed \\1"))) {
            Channel.oneToOne("orders", 0, 1).openSender(comm).send(1, MemorySegment.ofArray(new long[1]));
            SharedMap.open(comm, "prices").asMap(Codec.LONG, Codec.LONG).put(1L, 1L);
            Counter.open(comm, "fills \"x\"").add(7);

            assertThat(oriel("inspect", AWKWARD_NAME).out())
                    .contains("feed \\1", "Absent: ranks 1-199\n", "Channel \"orders\"", "Map \"prices\"")
                    .containsPattern("orders +- +0 +1 +1 +16 +0\n")
                    .containsPattern("fills \"x\" +0 +7\n");
            assertThat(oriel("inspect", "--json", AWKWARD_NAME).out())
                    .contains(
                            "\"messages\": 1", "\"prices\": 1", "named-orders\"", "\"offset\": ", "\"stopped\": false");
            String job = "{oriel_job=\"a \\\"b\\\" $c\\\\d\"";
            assertThat(oriel("inspect", "--prometheus", AWKWARD_NAME).out())
                    .contains("oriel_counter" + job + ",name=\"fills \\\"x\\\"\",rank=\"0\"} 7\n")
                    .contains("oriel_rank_up" + job + ",rank=\"0\",label=\"feed \\\\1\"} 1\n");
            assertThat(oriel("top", "--count", "2", "--interval", "10ms", AWKWARD_NAME)
                            .out())
                    .contains("7 (+0/s)");
        }
    }
}
