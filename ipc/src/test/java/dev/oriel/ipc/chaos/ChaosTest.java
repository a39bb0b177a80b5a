package dev.oriel.ipc.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.JobOptions;
import dev.oriel.internal.inspect.JobSnapshot;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.testing.Peer;
import dev.oriel.testing.Sandbox;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Kills, stops, starves, closes and restarts the {@link Teller}s of a {@link Bank} at random. The properties {@code
 * chaos.kills} and {@code chaos.seed} choose the run. With {@code chaos.idle} the ranks do no work and are only killed,
 * which shows how soon a death is noticed. {@code chaos.jvm} gives them further JVM options.
 * The seed fixes the choices, but not the instructions at which they strike.
 */
class ChaosTest {
    private static final int KILLS = Integer.getInteger("chaos.kills", 24);
    private static final long SEED = Long.getLong("chaos.seed", 1);
    private static final boolean IDLE = Boolean.getBoolean("chaos.idle");

    private static final String[] JVM_OPTIONS = System.getProperty("chaos.jvm", "-Xms16m").split(" ");

    private enum Mishap {
        STOP,
        CLOSE,
        LEAVE,
        FULL_HEAP,
        DOUBLE_KILL
    }

    private final String job = Sandbox.newJobName();
    private final JobFolder folder = JobFolder.of(Sandbox.directory(), job);
    private final JobOptions persistent = JobOptions.defaults().withPersistence(true);
    private final Random random = new Random(SEED);
    private final Peer[] ranks = new Peer[Bank.RANKS];
    private final Map<Mishap, Integer> mishaps = new EnumMap<>(Mishap.class);
    private final List<Long> detections = new ArrayList<>();
    private int kills;

    @AfterEach
    void killAll() {
        Arrays.stream(ranks).filter(Objects::nonNull).forEach(Peer::kill);
    }

    @Test
    @Timeout(value = 12, unit = TimeUnit.HOURS) // every step has a deadline of its own
    void nothingIsLostAndNothingHangs() throws InterruptedException {
        try (Communicator comm = Communicator.open(job, 0, Bank.RANKS, persistent)) {
            new Bank(comm, random).fund();
        }
        restart(IntStream.range(0, Bank.RANKS).toArray());
        awaitRound();
        while (kills < KILLS) {
            strike(random.nextInt(ranks.length), IDLE ? -1 : random.nextInt(16));
        }
        awaitRound();
        await(() -> folder.files(JobFolder.HEAP).size() == Bank.RANKS
                && folder.files(JobFolder.WINDOW).isEmpty()
                && folder.files(JobFolder.MEETING).isEmpty());
        killAll();

        try (Communicator comm = Communicator.open(job, 0, Bank.RANKS)) {
            Bank bank = new Bank(comm, random);
            bank.audit();
            if (!IDLE) {
                bank.checkCells();
                assertThat(Courier.delivered(comm)).isPositive();
            }
            report(bank.statistics() + ", " + Courier.delivered(comm) + " messages");
        }
        assertThat(Communicator.remove(job, persistent)).isTrue();
    }

    /** Kills a rank, in some cases after or beside the mishap of that number. */
    @SuppressWarnings("EnumOrdinal")
    private void strike(int victim, int number) throws InterruptedException {
        Mishap mishap = number >= 0 && number < Mishap.values().length ? Mishap.values()[number] : null;
        if (mishap != null) {
            mishaps.merge(mishap, 1, Integer::sum);
        }
        if (mishap == Mishap.STOP) {
            stopForAWhile(random.nextInt(ranks.length));
        } else if (mishap == Mishap.CLOSE || mishap == Mishap.LEAVE) {
            closeUnderThreads(random.nextInt(ranks.length), mishap == Mishap.LEAVE);
        }
        assertThat(ranks[victim].call(() -> teller().failedRanks())).isEmpty();
        int witness = otherThan(victim);
        if (mishap == Mishap.FULL_HEAP) {
            ranks[victim].submitAction(() -> teller().fillHeap());
            ranks[witness].run(() -> teller().awaitFullHeap(victim));
        }
        kill(victim, witness);
        if (mishap == Mishap.DOUBLE_KILL) {
            ranks[witness].kill();
            kills++;
            restart(victim, witness);
        } else {
            restart(victim);
        }
        if (random.nextInt(3) != 0) { // else the next kill may strike a repair
            awaitRound();
        }
    }

    private void restart(int... dead) {
        String name = job;
        List<Future<Boolean>> entries = new ArrayList<>();
        for (int rank : dead) {
            ranks[rank] = Peer.builder().jvmOptions("-Xmx32m").jvmOptions(JVM_OPTIONS).start();
        }
        for (int rank : dead) {
            long seed = random.nextLong();
            boolean works = !IDLE;
            entries.add(ranks[rank].submitAction(() -> {
                Teller teller = Peer.keep("teller", new Teller(name, rank, seed));
                if (works) {
                    teller.start();
                }
            }));
        }
        entries.forEach(ranks[dead[0]]::await);
    }

    private static Teller teller() {
        return Peer.kept("teller");
    }

    private void awaitRound() {
        if (!IDLE) {
            ranks[random.nextInt(ranks.length)].call(() -> teller().awaitRound());
        }
    }

    private int otherThan(int rank) {
        return (rank + random.nextInt(1, ranks.length)) % ranks.length;
    }

    private void stopForAWhile(int rank) throws InterruptedException {
        ranks[rank].stop();
        Thread.sleep(random.nextInt(100));
        assertThat(ranks[otherThan(rank)].call(() -> teller().failedRanks())).isEmpty();
        ranks[rank].resume();
    }

    private void closeUnderThreads(int rank, boolean leaves) {
        ranks[rank].run(() -> {
            teller().awaitRound();
            if (leaves) {
                teller().leave();
            } else {
                teller().closeWindows();
            }
            teller().awaitRound();
        });
    }

    /** Notes the time from the kill until the witness's wait for the victim threw. */
    private void kill(int victim, int witness) throws InterruptedException {
        ProcessHandle process = ProcessHandle.of(ranks[victim].pid()).orElseThrow();
        Future<Long> noticed = ranks[witness].submit(() -> teller().timeOfDeath(victim));
        await(() -> noticed.isDone() || waitsForASignal(witness));
        Thread.sleep(random.nextInt(20));
        long killed = System.nanoTime(); // one clock for all processes
        process.destroyForcibly();
        detections.add(ranks[witness].await(noticed) - killed);
        kills++;
    }

    private boolean waitsForASignal(int rank) {
        return JobSnapshot.of(folder).ranks().get(rank).waits().stream()
                .anyMatch(wait -> wait.kind().equals("signal"));
    }

    private static void await(BooleanSupplier condition) throws InterruptedException {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofMinutes(1));
            Thread.sleep(6);
        }
    }

    private void report(String work) {
        detections.sort(null);
        System.out.printf(
                "Chaos with seed %d: %d kills, %s, %s; detection median %.2f ms,"
                        + " 99th percentile %.2f ms, worst %.2f ms%n",
                SEED,
                kills,
                mishaps,
                work,
                detections.get(detections.size() / 2) / 1e6,
                detections.get(detections.size() * 99 / 100) / 1e6,
                detections.getLast() / 1e6);
    }
}
