package dev.oriel.failure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.internal.wait.WaitKind;
import dev.oriel.testing.Peer;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Kills, stops and restarts the {@link Teller}s of a {@link Bank} at random. The properties {@code chaos.kills} and
 * {@code chaos.seed} choose the run; {@code chaos.heap}, such as {@code 4g}, gives each rank a touched heap of that
 * size. The seed fixes the choices, but not the instructions at which the kills strike.
 */
class ChaosTest extends Scene {
    private static final int KILLS = Integer.getInteger("chaos.kills", 24);
    private static final long SEED = Long.getLong("chaos.seed", 1);
    private static final String HEAP = System.getProperty("chaos.heap");

    private final Random random = new Random(SEED);
    private final Peer[] ranks = new Peer[Bank.RANKS];

    @Test
    @Timeout(value = 12, unit = TimeUnit.HOURS) // every step has a deadline of its own
    void moneyIsConservedAndNothingHangs() throws InterruptedException {
        try (Communicator comm = Communicator.open(job, 0, Bank.RANKS, persistent())) {
            new Bank(comm, random).fund();
        }
        Arrays.setAll(ranks, _ -> newJvm());
        for (int rank = 0; rank < ranks.length; rank++) {
            employ(rank);
        }
        awaitRound();

        long[] detections = new long[KILLS];
        for (int kill = 0; kill < KILLS; kill++) {
            int victim = random.nextInt(ranks.length);
            if (random.nextInt(4) == 0) {
                stopForAWhile(random.nextInt(ranks.length));
            }
            detections[kill] = kill(victim);
            ranks[victim] = newJvm();
            employ(victim);
            if (random.nextInt(3) != 0) { // else the next kill may strike a repair
                awaitRound();
            }
        }
        awaitRound();

        Arrays.stream(ranks).forEach(Peer::kill);
        try (Communicator comm = Communicator.open(job, 0, Bank.RANKS)) {
            Bank bank = new Bank(comm, random);
            bank.audit();
            bank.checkCells();
            report(bank, detections);
        }
        assertThat(Communicator.remove(job, persistent())).isTrue();
    }

    private Peer newJvm() {
        Peer.Builder builder = Peer.builder();
        if (HEAP != null) {
            builder.jvmOptions("-Xms" + HEAP, "-Xmx" + HEAP, "-XX:+AlwaysPreTouch");
        }
        return own(builder.start());
    }

    private void employ(int rank) {
        String name = job;
        long seed = random.nextLong();
        ranks[rank].run(() -> Peer.keep("teller", new Teller(name, rank, seed).start()));
    }

    private static Teller teller() {
        return Peer.kept("teller");
    }

    private void awaitRound() {
        ranks[random.nextInt(ranks.length)].call(() -> teller().awaitRound());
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

    /** Returns the nanoseconds from the kill until a survivor's wait for the victim threw. */
    private long kill(int victim) throws InterruptedException {
        assertThat(ranks[victim].call(() -> teller().failedRanks())).isEmpty();
        ProcessHandle process = ProcessHandle.of(ranks[victim].pid()).orElseThrow();
        int witness = otherThan(victim);
        Future<Long> noticed = ranks[witness].submit(() -> teller().timeOfDeath(victim));
        awaitBlocked(witness, WaitKind.SIGNAL);
        Thread.sleep(random.nextInt(20));
        long killed = System.nanoTime(); // one clock for all processes
        process.destroyForcibly();
        return ranks[witness].await(noticed) - killed;
    }

    private static void report(Bank bank, long[] detections) {
        Arrays.sort(detections);
        System.out.printf(
                "Chaos with seed %d: %d kills, %s; detection median %.1f ms, 99th percentile %.1f ms, worst %.1f ms%n",
                SEED,
                KILLS,
                bank.statistics(),
                detections[KILLS / 2] / 1e6,
                detections[KILLS * 99 / 100] / 1e6,
                detections[KILLS - 1] / 1e6);
    }
}
