package dev.oriel.ipc.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Kills and restarts the server, the clients and the subscribers of a {@link Service} under traffic. It takes the
 * properties {@code chaos.kills}, {@code chaos.seed} and {@code chaos.jobs} as {@link ChaosTest} does.
 */
class ServiceChaosTest {
    private static final int KILLS = Integer.getInteger("chaos.kills", 12);
    private static final long SEED = Long.getLong("chaos.seed", 1);
    private static final int JOBS = Integer.getInteger("chaos.jobs", 1);

    private final List<String> jobs =
            Stream.generate(Suite::newJobName).limit(JOBS).toList();
    private final Random random = new Random(SEED);
    /** The first one serves and publishes. Each of the others is a client and a subscriber. */
    private final Peer[] processes = new Peer[3];

    private Peer spare = Suite.startPeer();

    @AfterEach
    void killAll() {
        spare.kill();
        Arrays.stream(processes).filter(Objects::nonNull).forEach(Peer::kill);
    }

    @Test
    @Timeout(value = 12, unit = TimeUnit.HOURS) // every step has a deadline of its own
    @Tag("long")
    void noMessageIsLostTornOrMisdeliveredAndMemoryStaysFlat() throws IOException, InterruptedException {
        List<Communicator> keepers = jobs.stream()
                .map(job -> Communicator.openAny(job, Service.RANKS))
                .toList();
        for (int role = 0; role < processes.length; role++) {
            restart(role);
        }
        awaitTraffic();
        long first = Suite.backedBytes(jobs.getFirst());
        long most = first;
        int[] kills = new int[processes.length];
        while (Arrays.stream(kills).sum() < KILLS) {
            int role = random.nextInt(processes.length);
            processes[role].run(() -> services().forEach(Service::check));
            processes[role].kill();
            kills[role] += JOBS;
            restart(role);
            if (random.nextBoolean()) {
                awaitTraffic();
                most = Math.max(most, Suite.backedBytes(jobs.getFirst()));
            } else { // so that the next kill may strike one that is finding its feet
                Thread.sleep(random.nextInt(60));
            }
        }
        awaitTraffic();
        assertThat(most - first).isLessThanOrEqualTo(Service.BYTES_THAT_COME_AND_GO);

        for (int role = 1; role < processes.length; role++) {
            processes[role].run(() -> services().forEach(Service::check));
            processes[role].kill();
        }
        processes[0].run(() -> services().forEach(Service::awaitLastSession));
        System.out.printf(
                "Service chaos with seed %d in %d jobs: kills of the server and of each client %s; %s;"
                        + " memory %d KiB at first, %d KiB at most%n",
                SEED,
                JOBS,
                Arrays.toString(kills),
                processes[0].call(() -> services().getFirst().statistics()),
                first >> 10,
                most >> 10);
        keepers.forEach(Communicator::close);
    }

    private void restart(int role) {
        List<String> names = jobs;
        long seed = random.nextLong();
        processes[role] = spare;
        spare = Suite.startPeer();
        processes[role].run(() -> Peer.keep(
                "services",
                names.stream().map(name -> new Service(name, role == 0, seed)).toList()));
    }

    private static List<Service> services() {
        return Peer.kept("services");
    }

    private void awaitTraffic() {
        for (Peer process : processes) {
            process.run(() -> services().forEach(Service::awaitProgress));
        }
    }
}
