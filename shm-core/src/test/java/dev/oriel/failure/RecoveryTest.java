package dev.oriel.failure;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Comparison;
import dev.oriel.Datatype;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.internal.sync.AtomicGate;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.WaitKind;
import dev.oriel.internal.window.ApiAccess;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecoveryTest extends Scene {
    private static void repair(Window window, int target) {
        window.recover(target);
        window.markConsistent(target);
        window.unlock(target);
    }

    @Test
    void aLockStaysAbandonedUntilARecovererLivesToMarkItConsistent() throws Exception {
        Window window = local(0, 3);
        Peer holder = remote(1, 3);
        Peer recoverer = remote(2, 3);
        holder.run(() -> {
            data().lock(0, EXCLUSIVE);
            data().putLong(0, 0, 7);
        });
        Future<?> recovering = recoverer.submitAction(() -> data().recover(0));
        awaitBlocked(2, WaitKind.RECOVER);
        holder.kill();
        recoverer.await(recovering);
        assertThat(window.tryLock(0, SHARED, Duration.ZERO)).isFalse();
        recoverer.kill();

        assertAbandoned(() -> window.tryLock(0, SHARED, Duration.ZERO), 2, "has died");
        assertAbandoned(window::lockAll, 2, "has died");
        window.recover(0);
        window.unlock(0);
        assertAbandoned(() -> window.lock(0, EXCLUSIVE), 0, "has abandoned");
        repair(window, 0);
        assertThat(read(window, 0, 0)).isEqualTo(7);
    }

    @ParameterizedTest
    @CsvSource({"abandon, has abandoned it", "close, has closed the window"})
    void lettingGoWithoutUnlockingWakesWaitersWithTheNews(String how, String fate) {
        Window window = local(0, 2);
        Window holder = local(1, 2);
        holder.lock(0, EXCLUSIVE);
        Future<?> waiter = begin(() -> window.lock(0, SHARED));
        awaitBlocked(0, WaitKind.SHARED_LOCK);
        if (how.equals("abandon")) {
            holder.abandon(0);
        } else {
            holder.close();
        }
        assertAbandoned(waiter::get, 1, fate);
        repair(window, 0);
        assertThat(window.tryLock(0, SHARED, Duration.ZERO)).isTrue();
    }

    @Test
    void aDeadReaderAndADeadWaiterAreDropped() throws Exception {
        Window window = local(0, 3);
        Window holder = local(2, 3);
        Peer victim = remote(1, 3);
        holder.lock(2, EXCLUSIVE);
        victim.submitAction(() -> {
            data().lock(0, SHARED);
            data().lock(2, EXCLUSIVE);
        });
        awaitBlocked(1, WaitKind.EXCLUSIVE_LOCK);
        Future<?> writer = begin(() -> write(window, 0, 0, 7));
        awaitBlocked(0, WaitKind.EXCLUSIVE_LOCK);
        victim.kill();
        writer.get();
        holder.unlock(2);
        write(window, 2, 0, 8);
        assertThat(List.of(read(holder, 0, 0), read(holder, 2, 0))).containsExactly(7L, 8L);
    }

    @Test
    void aStoppedWaiterHoldsNobodyUp() {
        Window window = local(0, 2);
        Peer waiter = remote(1, 2);
        window.lock(0, EXCLUSIVE);
        Future<Long> seen = waiter.submit(() -> read(data(), 0, 0));
        awaitBlocked(1, WaitKind.SHARED_LOCK);
        waiter.stop();
        window.unlock(0);
        for (int i = 1; i <= 10_000; i++) {
            write(window, 0, 0, i);
        }
        waiter.resume();
        assertThat(waiter.await(seen)).isEqualTo(10_000);
    }

    /** The crowd holds the lock nearly always, and takes it again the moment it has let go. */
    @ParameterizedTest
    @CsvSource({"SHARED, EXCLUSIVE", "EXCLUSIVE, SHARED", "EXCLUSIVE, EXCLUSIVE"})
    void aCrowdDoesNotStarveALoner(LockType crowd, LockType loner) {
        Suite.runRanks(4, comm -> {
            try (Window window = Window.allocate(comm, 16, 8)) {
                if (comm.rank() == 0) {
                    for (int i = 0; i < 10; i++) {
                        window.awaitSignal(0, 1, Comparison.GT, window.getLongAcquire(0, 1) + 5, Window.ANY_SOURCE);
                        assertThat(window.tryLock(0, loner, Duration.ofSeconds(30)))
                                .isTrue();
                        window.unlock(0);
                    }
                    window.putLongRelease(0, 0, 1);
                }
                while (window.getLongAcquire(0, 0) == 0) {
                    window.lock(0, crowd);
                    window.signal(0, 1, 1, Op.SUM);
                    LockSupport.parkNanos(3_000_000);
                    window.unlock(0);
                }
                comm.barrier();
            }
        });
    }

    @Test
    void aDeathInsideABulkAccumulateBlocksNobodyAndTearsNoElement() {
        int count = 1 << 20;
        long step = 0x0001_0001_0001_0001L;
        long[] steps = new long[count];
        Arrays.fill(steps, step);
        Window window = Window.open(local(0, 2).communicator(), "sums", 8L * count, 8);
        Peer victim = remote(1, 2);
        victim.submitAction(() -> {
            Window sums = Window.open(data().communicator(), "sums", 8L * count, 8);
            MemorySegment origin = MemorySegment.ofArray(
                    LongStream.generate(() -> step).limit(count).toArray());
            sums.lock(0, SHARED);
            while (true) {
                sums.accumulate(0, 0, origin, Datatype.LONG, Op.SUM);
            }
        });
        await(() -> window.getLongAcquire(0, count - 1) != 0);
        victim.stop();
        while (window.getLongAcquire(0, 0) == window.getLongAcquire(0, count - 1)) {
            victim.resume();
            victim.stop();
        }
        victim.kill();

        long[] before = window.local().toArray(JAVA_LONG);
        long old = before[count - 1];
        assertThat(Arrays.stream(before).distinct()).containsExactly(old + step, old);
        for (int i = 0; i < count; i += 512) {
            assertThat(window.fetchAndOpLong(0, i, 0, Op.SUM)).isEqualTo(before[i]);
        }
        window.lock(0, EXCLUSIVE);
        window.accumulate(0, 0, MemorySegment.ofArray(steps), Datatype.LONG, Op.SUM);
        window.unlock(0);
        assertThat(window.local().toArray(JAVA_LONG))
                .isEqualTo(Arrays.stream(before).map(sum -> sum + step).toArray());
    }

    /** The scalar update stands for a thread that is stopped just before its instruction, and then makes it. */
    @Test
    void aBulkAccumulateGetsPastAScalarUpdateThatStaysInsideAndLosesNothing() throws Exception {
        Window scalar = local(0, 2);
        Window bulk = local(1, 2);
        AtomicGate gate = new AtomicGate(scopeOf(scalar));
        long word = ApiAccess.get().engineOf(scalar).address(0);
        MemorySegment ones =
                MemorySegment.ofArray(LongStream.generate(() -> 1).limit(64).toArray());
        MemorySegment priors = MemorySegment.ofArray(new long[64]);
        Datatype everyOther = Datatype.vector(64, 1, 2, Datatype.LONG);
        int rounds = 5_000;
        bulk.lockAll();

        long ticket = gate.enter(AtomicGate.key(0, 0));
        Future<?> adding = begin(() -> {
            for (int round = 0; round < rounds; round++) {
                bulk.getAccumulate(0, 0, ones, priors, Datatype.LONG, Op.SUM);
                bulk.accumulate(0, 0, 1, everyOther, ones, 0, 64, Datatype.LONG, Op.SUM);
            }
        });
        long added = 0;
        for (; !adding.isDone(); added++) {
            Memory.getAndAddLong(word, 1);
        }
        gate.exit(ticket);
        adding.get();
        assertThat(scalar.local().asSlice(0, 24).toArray(JAVA_LONG))
                .containsExactly(added + 2 * rounds, rounds, 2 * rounds);
        assertThat(priors.getAtIndex(JAVA_LONG, 63)).isEqualTo(rounds - 1);
    }

    @Test
    void aBulkAccumulateGetsPastScalarUpdatesThatADeathCutShort() throws Exception {
        Window window = local(0, 2);
        Peer victim = remote(1, 2);
        victim.call(() -> new AtomicGate(scopeOf(data())).enter(AtomicGate.key(0, 0)));
        window.lock(0, SHARED);
        MemorySegment sevens =
                MemorySegment.ofArray(LongStream.generate(() -> 7).limit(1024).toArray());
        victim.kill();
        window.accumulate(0, 0, sevens, Datatype.LONG, Op.SUM);
        assertThat(AtomicGate.isShared(new AtomicGate(scopeOf(window)).close(AtomicGate.key(0, 0))))
                .isFalse();
        assertThat(window.local().toArray(JAVA_LONG)).containsOnly(7);
    }

    /** The store stands for a put whose origin died before it could mark the block. */
    @Test
    void whatAnotherRankRecoversReachesTheOwnersBuffer() {
        Suite.runRanks(2, comm -> {
            long[] buffer = new long[1];
            Window window = Window.create(comm, MemorySegment.ofArray(buffer), 8);
            window.sync();
            comm.barrier();
            if (comm.rank() == 1) {
                window.lock(0, EXCLUSIVE);
                Memory.putLong(ApiAccess.get().engineOf(window).address(0), 7);
                window.abandon(0);
                window.recover(0);
                window.markConsistent(0);
                window.unlock(0);
            }
            comm.barrier();
            window.sync();
            assertThat(buffer[0]).isEqualTo(comm.rank() == 0 ? 7 : 0);
            window.free();
        });
    }
}
