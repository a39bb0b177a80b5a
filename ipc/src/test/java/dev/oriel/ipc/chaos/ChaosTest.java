package dev.oriel.ipc.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.JobOptions;
import dev.oriel.internal.inspect.JobSnapshot;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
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
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Kills, stops, starves, closes and restarts the {@link Teller}s of a {@link Bank} at random. The seed fixes the
 * choices, but not the instructions at which they strike. Properties choose the run:
 *
 * <ul>
 *   <li>{@code chaos.kills}, the number of ranks to kill, and {@code chaos.seed};
 *   <li>{@code chaos.jobs}: each process has a rank in that many jobs, and its death kills them all. Starting a JVM
 *       takes most of the time, so this makes a long run several times shorter;
 *   <li>{@code chaos.idle}: the ranks do no work and are only killed, which shows how soon a death is noticed.
 * </ul>
 */
class ChaosTest {
    private static final int KILLS = Integer.getInteger("chaos.kills", 24);
    private static final long SEED = Long.getLong("chaos.seed", 1);
    private static final boolean IDLE = Boolean.getBoolean("chaos.idle");

    private static final int JOBS = Integer.getInteger("chaos.jobs", 1);

    /** A restarted rank is killed again, while it is still finding its feet, up to this many times in a row. */
    private static final int CRASH_LOOP = 3;

    private enum Mishap {
        STOP,
        CLOSE,
        LEAVE,
        FULL_HEAP,
        DOUBLE_KILL
    }

    private final List<String> jobs =
            Stream.generate(Suite::newJobName).limit(JOBS).toList();
    private final JobOptions persistent = JobOptions.defaults().withPersistence(true);
    private final Random random = new Random(SEED);
    private final Peer[] ranks = new Peer[Bank.RANKS];
    private final Map<Mishap, Integer> mishaps = new EnumMap<>(Mishap.class);
    private final List<Long> detections = new ArrayList<>();
    private Peer spare = newJvm();
    private int kills;

    @AfterEach
    void killAll() {
        spare.kill();
        Arrays.stream(ranks).filter(Objects::nonNull).forEach(Peer::kill);
    }

    @Test
    @Timeout(value = 12, unit = TimeUnit.HOURS) // every step has a deadline of its own
    @Tag("long")
    void nothingIsLostAndNothingHangs() throws InterruptedException {
        for (String job : jobs) {
            try (Communicator comm = Communicator.open(job, 0, Bank.RANKS, persistent)) {
                new Bank(comm, random).fund();
            }
        }
        restart(IntStream.range(0, Bank.RANKS).toArray());
        awaitRound();
        while (kills < KILLS) {
            int victim = random.nextInt(ranks.length);
            strike(victim, IDLE ? -1 : random.nextInt(10));
            for (int again = random.nextInt(CRASH_LOOP + 1); again > 0 && kills < KILLS; again--) {
                Thread.sleep(random.nextInt(random.nextInt(1, 200)));
                assertSeesNoDeath(victim);
                kill(victim, otherThan(victim));
                restart(victim);
            }
            if (random.nextInt(3) != 0) { // else the next kill may strike a repair
                awaitRound();
            }
        }
        awaitRound();
        for (String job : jobs) {
            JobFolder folder = folderOf(job);
            await(() -> folder.files(JobFolder.HEAP).size() == Bank.RANKS
                    && folder.files(JobFolder.WINDOW).isEmpty()
                    && folder.files(JobFolder.MEETING).isEmpty());
        }
        killAll();
        jobs.forEach(this::audit);
        report();
    }

    private void audit(String job) {
        try (Communicator comm = Communicator.open(job, 0, Bank.RANKS)) {
            Bank bank = new Bank(comm, random);
            bank.audit();
            if (!IDLE) {
                bank.checkCells();
                assertThat(Courier.delivered(comm)).isPositive();
            }
            System.out.println("Job " + job + ": " + bank.statistics() + ", " + Courier.delivered(comm) + " messages");
        }
        assertThat(Communicator.remove(job, persistent)).isTrue();
    }

    private static JobFolder folderOf(String job) {
        return JobFolder.of(Suite.directory(), job);
    }

    private void assertSeesNoDeath(int rank) {
        ranks[rank].run(() ->
                tellers().forEach(teller -> assertThat(teller.failedRanks()).isEmpty()));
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
        assertSeesNoDeath(victim);
        int witness = otherThan(victim);
        if (mishap == Mishap.FULL_HEAP) {
            ranks[victim].submitAction(() -> {
                tellers().forEach(Teller::expectErrors);
                teller().fillHeap();
            });
            ranks[witness].run(() -> teller().awaitFullHeap(victim));
        }
        kill(victim, witness);
        if (mishap == Mishap.DOUBLE_KILL) {
            ranks[witness].kill();
            kills += JOBS;
            restart(victim, witness);
        } else {
            restart(victim);
        }
    }

    private void restart(int... dead) {
        List<String> names = jobs;
        List<Future<?>> entries = new ArrayList<>();
        for (int rank : dead) {
            ranks[rank] = spare;
            spare = newJvm();
        }
        for (int rank : dead) {
            long seed = random.nextLong();
            boolean works = !IDLE;
            entries.add(ranks[rank].submitAction(() -> {
                Random seeds = new Random(seed);
                Peer.keep(
                        "tellers",
                        names.stream()
                                .map(name -> new Teller(name, rank, seeds.nextLong()))
                                .toList());
                if (works) {
                    tellers().forEach(Teller::start);
                }
            }));
        }
        entries.forEach(ranks[dead[0]]::await);
    }

    private static Peer newJvm() {
        return Suite.peer().jvmOptions("-Xmx32m", "-Dchaos.jobs=" + JOBS).start();
    }

    private static List<Teller> tellers() {
        return Peer.kept("tellers");
    }

    /** Returns the one that gives signs and measures. */
    private static Teller teller() {
        return tellers().getFirst();
    }

    private void awaitRound() {
        if (!IDLE) {
            ranks[random.nextInt(ranks.length)].run(() -> Teller.awaitRound(tellers()));
        }
    }

    private int otherThan(int rank) {
        return (rank + random.nextInt(1, ranks.length)) % ranks.length;
    }

    private void stopForAWhile(int rank) throws InterruptedException {
        ranks[rank].stop();
        Thread.sleep(random.nextInt(100));
        assertSeesNoDeath(otherThan(rank));
        ranks[rank].resume();
    }

    private void closeUnderThreads(int rank, boolean leaves) {
        ranks[rank].run(() -> {
            Teller.awaitRound(tellers());
            tellers().forEach(leaves ? Teller::leave : Teller::closeWindows);
            Teller.awaitRound(tellers());
        });
    }

    /** Notes the time from the kill until the witness's wait for the victim threw. */
    private void kill(int victim, int witness) throws InterruptedException {
        ProcessHandle process = ProcessHandle.of(ranks[victim].pid()).orElseThrow();
        if (IDLE) {
            spare.run(() -> {}); // it has started, and takes no CPU time any more
        }
        Future<Long> noticed = ranks[witness].submit(() -> teller().timeOfDeath(victim));
        await(() -> noticed.isDone() || waitsForASignal(witness));

        long killed = System.nanoTime(); // one clock for all processes
        process.destroyForcibly();
        detections.add(ranks[witness].await(noticed) - killed);
        kills += JOBS;
    }

    private boolean waitsForASignal(int rank) {
        return JobSnapshot.of(folderOf(jobs.getFirst())).ranks().get(rank).waits().stream()
                .anyMatch(wait -> wait.kind().equals("signal"));
    }

    private static void await(BooleanSupplier condition) throws InterruptedException {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofMinutes(1));
            Thread.sleep(6);
        }
    }

    private void report() {
        detections.sort(null);
        System.out.printf(
                "Chaos with seed %d: %d kills in %d jobs, %s; detection median %.2f ms,"
                        + " 99th percentile %.2f ms, worst %.2f ms%n",
                SEED,
                kills,
                JOBS,
                mishaps,
                detections.get(detections.size() / 2) / 1e6,
                detections.get(detections.size() * 99 / 100) / 1e6,
                detections.getLast() / 1e6);
    }
}
