package dev.oriel.ipc.journal;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Comparison;
import dev.oriel.Datatype;
import dev.oriel.Group;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.ipc.Channel;
import dev.oriel.ipc.Receiver;
import dev.oriel.ipc.Sender;
import dev.oriel.ipc.journal.TracedRanks.Verdict;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Real programs on three ranks, each racy one beside its cure. */
class RaceCheckTest {
    private static final int FLAG = 4095;

    /** Not made in an initialiser, which the ranks would run too. */
    private static TracedRanks ranks;

    private interface Program extends Serializable {
        void run(Communicator comm, Window window, int rank) throws Exception;
    }

    @BeforeAll
    static void start() {
        ranks = new TracedRanks();
    }

    @AfterAll
    static void stop() {
        ranks.close();
    }

    private static Path journal(Program program) throws IOException {
        return ranks.run(3, comm -> {
            try (Window window = Window.allocate(comm, (FLAG + 1) * Long.BYTES, Long.BYTES)) {
                program.run(comm, window, comm.rank());
            }
        });
    }

    private static String report(Path journal, boolean race) throws IOException {
        Verdict verdict = TracedRanks.check(journal);
        assertThat(verdict.damage()).isEmpty();
        assertThat(verdict.race()).as(verdict.report()).isEqualTo(race);
        return verdict.report();
    }

    private static String racy(Program program) throws IOException {
        return report(journal(program), true);
    }

    private static void clean(Program program) throws IOException {
        assertThat(report(journal(program), false)).doesNotContain("Not judged", " 0 accesses");
    }

    private static void unjudged(Program program) throws IOException {
        assertThat(report(journal(program), false)).contains("may have ordered");
    }

    private static Program fenced(Program epoch) {
        return (comm, window, rank) -> {
            window.fence();
            epoch.run(comm, window, rank);
            window.fence();
        };
    }

    private static Program underLockAll(Program epoch) {
        return (comm, window, rank) -> {
            window.lockAll();
            epoch.run(comm, window, rank);
            window.unlockAll();
        };
    }

    private static MemorySegment longs(int count) {
        return MemorySegment.ofArray(new long[count]);
    }

    @Test
    void namesBothRanksTheBytesAndTheLines() throws IOException {
        assertThat(racy(fenced((_, window, rank) -> {
                    if (rank == 0) {
                        window.put(2, 1, longs(4));
                    } else if (rank == 1) {
                        window.get(2, 3, longs(8));
                    }
                })))
                .contains("Race on bytes 24-39 of rank 2's part of window 1", "1 race in 2 accesses")
                .containsPattern("rank 0: put at .*\\(RaceCheckTest.java:\\d+\\)")
                .containsPattern("rank 1: get at .*\\(RaceCheckTest.java:\\d+\\)");
    }

    @Test
    void neighboursAndReadersDoNotConflict() throws IOException {
        clean(fenced((_, window, rank) -> {
            window.putByte(0, rank, (byte) 1);
            window.getLong(0, 9);
            window.put(0, 9, longs(0));
        }));
    }

    private static Program ring(boolean fenceAfterReading) {
        return fenced((_, window, rank) -> {
            for (int step = 0; step < 50; step++) {
                window.putLong((rank + 1) % 3, 0, step);
                window.fence();
                window.getLong(rank, 0);
                if (fenceAfterReading) {
                    window.fence();
                }
            }
        });
    }

    @Test
    void fencesOrderEpochs() throws IOException {
        clean(ring(true));
        assertThat(racy(ring(false))).contains("3 races", "These calls raced 49 times");
    }

    private static Program columns(int width) {
        return fenced((_, window, rank) -> window.put(
                0, rank, 1, Datatype.vector(50, width, 8, Datatype.LONG), longs(100), 0, 50L * width, Datatype.LONG));
    }

    @Test
    void interleavedColumnsConflictOnlyWhereTheyMeet() throws IOException {
        clean(columns(1));
        assertThat(racy(columns(2))).contains("bytes 8-15", "bytes 16-23", "2 races");
    }

    @Test
    void atomicsConflictWithPlainAccessesOnly() throws IOException {
        clean(fenced((_, window, _) -> {
            window.accumulate(0, 0, longs(4), Datatype.LONG, Op.SUM);
            window.fetchAndOpLong(0, 1, 1, Op.MAX);
            window.compareAndSwapLong(0, 2, 0, 1);
        }));
        racy(fenced((_, window, rank) -> {
            if (rank == 0) {
                window.putLong(0, 3, 1);
            } else {
                window.accumulate(0, 0, longs(4), Datatype.LONG, Op.SUM);
            }
        }));
    }

    private static Program counter(LockType writers, boolean ownSlot) {
        return (_, window, rank) -> {
            for (int i = 0; i < 100; i++) {
                window.lock(0, rank == 2 ? SHARED : writers);
                long value = window.getLong(0, ownSlot ? rank : 0);
                if (rank != 2) {
                    window.putLong(0, ownSlot ? rank : 0, value + 1);
                }
                window.unlock(0);
            }
        };
    }

    @Test
    void onlyAnExclusiveLockOrdersWriters() throws IOException {
        clean(counter(EXCLUSIVE, false));
        clean(counter(SHARED, true));
        racy(counter(SHARED, false));
    }

    @Test
    void lockAllIsOrderedAgainstExclusiveLocks() throws IOException {
        clean((_, window, rank) -> {
            for (int i = 0; i < 100; i++) {
                window.lock(i % 3, EXCLUSIVE);
                window.putLong(i % 3, 0, rank);
                window.unlock(i % 3);
                window.lockAll();
                window.getLong(i % 2, 0);
                window.unlockAll();
            }
        });
    }

    private static Program guarded(boolean writeLock) {
        return underLockAll((_, window, rank) -> {
            Lock lock = writeLock
                    ? window.sharedLock(1, 8).writeLock()
                    : window.sharedLock(1, 8).readLock();
            for (int i = 0; i < 100; i++) {
                lock.lock();
                window.putLong(0, 0, rank);
                lock.unlock();
            }
        });
    }

    @Test
    void aLockOfThreadsIsFollowedToo() throws IOException {
        clean(guarded(true));
        racy(guarded(false));
    }

    private static Program handshakes(boolean sameSlot) {
        return (_, window, rank) -> {
            for (int step = 0; step < 50; step++) {
                if (rank == 0) {
                    window.post(Group.of(1, 2));
                    window.await();
                    window.lock(0, SHARED);
                    window.get(0, 0, longs(3));
                    window.unlock(0);
                } else {
                    window.start(Group.of(0));
                    window.putLong(0, sameSlot ? 0 : 1 + (rank + step) % 2, step);
                    window.complete();
                }
            }
        };
    }

    @Test
    void handshakesOrderOriginsWithTheTargetButNotWithEachOther() throws IOException {
        clean(handshakes(false));
        assertThat(racy(handshakes(true))).contains("1 race", "raced 50 times").doesNotContain("get");
    }

    private static Program handOver(boolean flush, int reader) {
        return underLockAll((comm, window, rank) -> {
            try (Communicator pair = comm.split(rank / 2, rank)) {
                if (rank == 0) {
                    window.putLong(1, 0, 7);
                    window.flush(flush ? 1 : 2);
                }
                pair.barrier();
                if (rank == reader) {
                    window.getLong(1, 0);
                }
            }
        });
    }

    @Test
    void aBarrierOrdersItsOwnRanksAndOnlyWhatWasFlushed() throws IOException {
        clean(handOver(true, 1));
        assertThat(racy(handOver(false, 1))).contains("no flush");
        assertThat(racy(handOver(true, 2))).doesNotContain("no flush");
    }

    @Test
    void findsOneRaceAmongManyAccessesThatItMayForget() throws IOException {
        assertThat(racy(fenced((_, window, rank) -> {
                    for (int i = 0; i < 4000; i++) {
                        window.putLong(rank, i, i);
                        if (i == 1500) {
                            window.fence();
                        }
                    }
                    window.getLong(0, rank == 1 ? 1600 : 5);
                })))
                .contains("bytes 12800-12807", "1 race");
    }

    /** Rank 0 puts and then tells rank 1, which then gets. */
    private static Program relayed(Program tell, Program hear) {
        return underLockAll((comm, window, rank) -> {
            if (rank == 0) {
                window.putLong(1, 0, 7);
                tell.run(comm, window, rank);
            } else if (rank == 1) {
                hear.run(comm, window, rank);
                assertThat(window.getLong(1, 0)).isEqualTo(7);
            }
            comm.barrier();
        });
    }

    @Test
    void orderBySignalsAndAtomicsIsNotJudged() throws IOException {
        unjudged(relayed(
                (_, window, _) -> window.signal(1, FLAG, 1, Op.SUM),
                (_, window, _) -> window.awaitSignal(1, FLAG, Comparison.EQ, 1, 0)));
        unjudged(relayed((_, window, _) -> window.fetchAndOpLong(2, FLAG, 1, Op.SUM), (_, window, _) -> {
            while (window.compareAndSwapLong(2, FLAG, 1, 0) != 1) {
                Thread.yield();
            }
        }));
    }

    @Test
    void orderByAFlagThatIsReadDirectlyIsNotJudged() throws IOException {
        unjudged(relayed((_, window, _) -> window.putLongRelease(1, FLAG, 1), (_, window, _) -> {
            while ((long) JAVA_LONG.varHandle().getAcquire(window.local(), (long) FLAG * Long.BYTES) == 0) {
                Thread.yield();
            }
        }));
    }

    @Test
    void orderByMessagesIsNotJudged() throws IOException {
        unjudged(relayed(
                (comm, _, _) -> {
                    try (Sender sender = Channel.oneToOne("go", 0, 1).openSender(comm)) {
                        sender.send(1, longs(1));
                    }
                },
                (comm, _, _) -> {
                    try (Receiver receiver = Channel.oneToOne("go", 0, 1).openReceiver(comm)) {
                        receiver.receive((_, _, _, _) -> {}, 1);
                    }
                }));
    }

    @Test
    void aSequenceLocksReadersAreNotBlamed() throws IOException {
        unjudged(underLockAll((comm, window, rank) -> {
            comm.barrier();
            for (long i = 0; i < 200; i++) {
                if (rank == 0) {
                    window.putLongRelease(0, FLAG, 2 * i + 1);
                    window.putLong(0, 0, i);
                    window.putLongRelease(0, FLAG, 2 * i + 2);
                } else {
                    window.getLongAcquire(0, FLAG);
                    window.getLong(0, 0);
                    window.getLongAcquire(0, FLAG);
                }
            }
        }));
    }

    @Test
    void atomicsBeforeARaceDoNotHideIt() throws IOException {
        racy(fenced((_, window, rank) -> {
            window.fetchAndOpLong(0, FLAG, 1, Op.SUM);
            window.fence();
            window.putLong(0, 0, rank);
        }));
    }

    @Test
    void threadsOfOneRankShareItsJournal() throws IOException {
        Path journal = journal(fenced((_, window, rank) -> {
            Runnable puts = () -> {
                for (int i = 0; i < 500; i++) {
                    window.putLong(0, rank, i);
                }
            };
            Thread other = Thread.startVirtualThread(puts);
            puts.run();
            other.join();
        }));
        assertThat(report(journal, false)).contains("No race in 3000 accesses");
    }

    @Test
    void orderThroughARankWithoutAJournalIsNotJudged() throws IOException {
        Path journal = journal((_, window, rank) -> {
            if (rank > 0) {
                window.post(Group.of(rank - 1));
                window.await();
            }
            if (rank != 1) {
                window.lock(0, SHARED);
                window.putLong(0, 0, rank);
                window.unlock(0);
            }
            if (rank < 2) {
                window.start(Group.of(rank + 1));
                window.complete();
            }
        });
        assertThat(report(journal, false)).doesNotContain("Not judged");
        Files.move(Journal.queuesIn(journal).get(1), journal.resolve("elsewhere"));
        assertThat(report(journal, false)).contains("ranks {1} of job", "may have ordered");
    }

    @Test
    void aKilledHoldersLastPutIsKeptAndComesBeforeTheRecovery() throws IOException {
        String job = Suite.newJobName();
        try (Peer victim = ranks.newPeer()) {
            victim.run(() -> {
                Window window = Peer.keep("w", Window.open(Communicator.open(job, 0, 2), "state", 64, Long.BYTES));
                window.lock(0, EXCLUSIVE);
                for (int i = 0; i < 1234; i++) {
                    window.putLong(0, 0, i);
                }
            });
            ranks.peer(0).run(() -> Peer.keep("comm", Communicator.open(job, 1, 2)));
            victim.kill();
        }
        ranks.peer(0).run(() -> {
            try (Communicator comm = Peer.kept("comm");
                    Window window = Window.open(comm, "state", 64, Long.BYTES)) {
                window.recover(0);
                window.putLong(0, 0, 0);
                window.markConsistent(0);
                window.unlock(0);
            }
        });
        Path journal = ranks.takeJournal();
        assertThat(report(journal, false)).contains("No race in 1235 accesses").doesNotContain("Not judged");
        assertThat(TracedRanks.summary(journal)).contains("rank 0 ended without leaving");
    }
}
