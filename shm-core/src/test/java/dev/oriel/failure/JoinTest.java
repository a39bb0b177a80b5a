package dev.oriel.failure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.JobOptions;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.wait.WaitKind;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JoinTest extends Scene {
    private Future<Communicator> join(int rank, int size) {
        return supply(() -> own(Communicator.join(job, rank, size)));
    }

    private Future<Communicator> joinAndBlock(int rank, int size) {
        Future<Communicator> joining = join(rank, size);
        awaitBlocked(rank, WaitKind.JOIN);
        return joining;
    }

    private static JobOptions within(long millis) {
        return JobOptions.defaults().withTimeout(Duration.ofMillis(millis));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void anyRankMayComeFirstAndTheLastOutRemovesTheFiles(int first) throws Exception {
        List<Future<Communicator>> ranks =
                List.of(joinAndBlock(first, 3), join((first + 1) % 3, 3), join((first + 2) % 3, 3));
        for (Future<Communicator> rank : ranks) {
            assertThat(rank.get().createdJob()).isEqualTo(rank.get().rank() == first);
        }
        for (Future<Communicator> rank : ranks) {
            assertThat(folder.jobFile()).exists();
            rank.get().close();
        }
        assertThat(folder.path()).doesNotExist();
    }

    @Test
    void anExitWithoutCloseRemovesTheFilesThoughAWindowWasNeverFreed() throws Exception {
        String name = job;
        List<Peer> peers = List.of(own(Suite.startPeer()), own(Suite.startPeer()));
        for (int rank = 0; rank < 2; rank++) {
            int own = rank;
            peers.get(rank).submitAction(() -> {
                Communicator comm = Communicator.join(name, own, 2);
                Window.allocate(comm, 8, 8);
                comm.allocator().allocate(8);
                System.gc();
                comm.duplicate().barrier();
                System.exit(0);
            });
        }
        for (Peer peer : peers) {
            assertThat(peer.awaitOutput()).isEmpty();
            assertThat(peer.awaitExit()).isZero();
        }
        assertThat(folder.path()).doesNotExist();
    }

    @Test
    void aTimeOutListsTheMissingRanksToAllWhoWait() {
        Future<?> patient = joinAndBlock(2, 4);
        assertRefused(() -> Communicator.join(job, 0, 4, within(30)), ErrorClass.TIMEOUT, "30 ms", "{1, 3}", job);
        assertRefused(patient::get, ErrorClass.TIMEOUT, "Rank 0 gave up", "{1, 3}");
        assertThat(folder.path()).doesNotExist();
    }

    @Test
    void aRankTakenTwiceFailsTheJoinOnAll() {
        Future<?> first = joinAndBlock(1, 2);
        String[] words = {
            "Rank 1", "twice", "process " + ProcessHandle.current().pid()
        };
        assertRefused(join(1, 2)::get, ErrorClass.RANK, words);
        assertRefused(first::get, ErrorClass.RANK, words);
        assertThat(folder.path()).doesNotExist();
    }

    @Test
    void aDisagreementOnTheSizeFailsTheJoinOnAll() {
        Future<?> first = joinAndBlock(0, 2);
        assertRefused(join(2, 3)::get, ErrorClass.SIZE, "has 3 ranks", "it has 2");
        assertRefused(first::get, ErrorClass.SIZE, "has 3 ranks", "it has 2");
        assertThat(folder.path()).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ".", "..", "../x", "a/b", "/x", "a\nb", "a\0b", "\ud800"})
    void aBadNameIsRefused(String name) {
        assertRefused(() -> Communicator.join(name, 0, 1), ErrorClass.ARG, "job name", "72 bytes");
        Communicator comm = own(Communicator.join(job, 0, 1));
        assertRefused(() -> Window.open(comm, name, 8, 8), ErrorClass.ARG, "window name", "72 bytes");
    }

    @Test
    void anOddNameStaysTextUpToTheLimit() {
        for (String name : List.of("-rf $(x) %2F *+", "é".repeat(36))) {
            try (Communicator comm = Communicator.join(name, 0, 1)) {
                assertThat(Window.open(comm, name, 8, 8).name()).isEqualTo(name);
                assertThat(JobFolder.list(folder.base()))
                        .anyMatch(found -> found.name().equals(name));
            }
        }
        assertRefused(() -> Communicator.join("é".repeat(37), 0, 1), ErrorClass.ARG, "72 bytes");
    }

    @Test
    void aRankOrSizeOutOfRangeIsRefusedBeforeAnyFileIsMade() {
        assertRefused(() -> Communicator.join(job, 2, 2), ErrorClass.RANK, "rank 2", "0 to 1");
        assertRefused(() -> Communicator.open(job, -1, 2), ErrorClass.RANK, "rank -1");
        assertRefused(() -> Communicator.join(job, 0, 257), ErrorClass.SIZE, "257", "256");
        assertRefused(() -> Communicator.open(job, 0, 0), ErrorClass.SIZE, "0 ranks");
        assertThat(folder.path()).doesNotExist();
    }

    @Test
    void aDeathDuringTheJoinFailsItAndBlocksNoLaterOne() {
        String name = job;
        Peer victim = own(Suite.startPeer());
        victim.submitAction(() -> {
            supply(() -> Communicator.join(name + "-kept", 0, 3, persistent()));
            Communicator.join(name, 0, 3);
        });
        awaitBlocked(0, WaitKind.JOIN);
        awaitBlocked(JobFolder.of(folder.base(), job + "-kept"), 0, WaitKind.JOIN);
        Future<?> survivor = joinAndBlock(1, 3);
        victim.kill();

        assertBlames(survivor::get, 0, "before all had joined");
        assertThat(own(Communicator.join(job, 0, 1)).createdJob()).isTrue();
        assertThat(own(Communicator.join(job + "-kept", 0, 1)).createdJob()).isTrue();
    }

    @Test
    void aKilledJobIsReplacedAtOnceEvenIfSomeOfItsFilesAreGone() throws IOException {
        List<String> names = List.of(job, job + "-no-job-file", job + "-no-window");
        Peer victim = own(Suite.startPeer());
        victim.run(() -> names.forEach(name -> write(openData(Communicator.open(name, 1, 2)), 0, 0, 7)));
        Files.delete(JobFolder.of(folder.base(), names.get(1)).jobFile());
        Files.delete(JobFolder.of(folder.base(), names.get(2)).file(JobFolder.NAMED_WINDOW, "data"));
        ProcessHandle.of(victim.pid()).orElseThrow().destroyForcibly();

        for (String name : names) {
            try (Communicator comm = Communicator.join(name, 0, 1)) {
                assertThat(comm.createdJob()).isTrue();
                assertThat(read(Window.open(comm, "data", 16, 8), 0, 0)).isZero();
            }
            assertThat(JobFolder.of(folder.base(), name).path()).doesNotExist();
        }
    }

    @Test
    void aLaunchRemovesDeadJobsAndNoOthers(@TempDir Path base) {
        JobOptions options = JobOptions.defaults().withDirectory(base);
        own(Communicator.open("live", 0, 2, options));
        Peer.Builder launched = Suite.peer().environment("ORIEL_DIR", base.toString());
        Peer victim = own(launched.start());
        victim.run(() -> {
            openData(Communicator.open("dead", 0, 2));
            Communicator.open("kept", 0, 2, persistent());
        });
        victim.kill();
        own(launched.start()).run(() -> Communicator.world().close());
        assertThat(JobFolder.list(base)).map(JobFolder::name).containsExactly("kept", "live");
    }

    @Test
    void racingCreatorsFormOneJobWhileACleanerLoops() throws Exception {
        AtomicBoolean done = new AtomicBoolean();
        Future<?> cleaner = begin(() -> {
            while (!done.get()) {
                folder.removeIfDead();
                LockSupport.parkNanos(200_000);
            }
        });
        String name = job;
        int rounds = Integer.getInteger("race.rounds", 30);
        try {
            Suite.runRanks(8, starter -> {
                for (int round = 0; round < rounds; round++) {
                    starter.barrier();
                    try (Communicator comm = round % 2 == 0
                            ? Communicator.join(name, starter.rank(), 8)
                            : Communicator.open(name, starter.rank(), 8)) {
                        Window window = openData(comm);
                        window.fetchAndOpLong(0, 0, 1, Op.SUM);
                        assertThat(comm.allReduceLong(comm.createdJob() ? 1 : 0, Op.SUM))
                                .isEqualTo(1);
                        assertThat(window.getLongAcquire(0, 0)).isEqualTo(8);
                    }
                }
            });
        } finally {
            done.set(true);
        }
        cleaner.get();
        assertThat(folder.path()).doesNotExist();
    }
}
