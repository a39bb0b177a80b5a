package dev.oriel.failure;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.JobOptions;
import dev.oriel.WaitPolicy;
import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import dev.oriel.halo.Grid;
import dev.oriel.halo.Halo;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.io.File;
import java.nio.file.Path;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Two ranks take turns in a halo's {@code write}, each running until it has to wait. So the one that starts waits in
 * the odd rounds, and the other in the even ones. One is killed in such a wait, before the other has arrived.
 */
class CheckpointDeathTest extends Scene {
    /** The rounds follow the arguments' check, the choice of a name, the header, the tiles and the renaming. */
    private static final int ROUNDS = 5;

    private static final Grid GRID = Grid.of(1000);
    private static final long OLD = 1;
    private static final long NEW = 2;

    static Stream<Arguments> moments() {
        return IntStream.range(0, 2 * ROUNDS).mapToObj(i -> Arguments.of(i % 2, 1 + i / 2));
    }

    @ParameterizedTest(name = "rank {0} in round {1}")
    @MethodSource("moments")
    void aDeathLeavesOneWholeFile(int victim, int round, @TempDir Path directory, @TempDir File cues) throws Exception {
        String name = job;
        File file = directory.resolve("u.npy").toFile();
        int starter = round % 2 == 1 ? victim : 1 - victim;
        Peer peer = own(Suite.startPeer());
        Future<?> _ = peer.submitAction(() -> new Writer(cues, victim, starter, (round + 1) / 2).run(name, file));
        Future<?> survivor = begin(() -> new Writer(cues, 1 - victim, starter, Integer.MAX_VALUE).run(name, file));
        await(new File(cues, "stopped")::exists);
        peer.kill();
        Writer.give(new File(cues, "killed"));

        if (round == ROUNDS) {
            survivor.get();
        } else {
            assertBlames(survivor::get, victim, "died");
        }
        assertThat(directory.toFile().list()).containsExactly("u.npy");
        boolean renamed = round == ROUNDS || (round == ROUNDS - 1 && victim != 0); // rank 0 does it
        try (Communicator alone = Communicator.join(name + "-restart", 0, 1);
                Halo halo = Halo.create(alone, GRID, JAVA_LONG)) {
            ShapedArray field = halo.newField();
            halo.read(file.toPath(), field);
            assertThat(IntStream.range(0, 1000).mapToLong(field::getLong)).containsOnly(renamed ? NEW : OLD);
        }
    }

    /** A rank that writes twice, and takes turns the second time. The cues are folders. */
    private static final class Writer {
        private final File cues;
        private final int rank;
        private final int starter;
        private final int lastWait;
        private boolean takingTurns;
        private int waits;

        Writer(File cues, int rank, int starter, int lastWait) {
            this.cues = cues;
            this.rank = rank;
            this.starter = starter;
            this.lastWait = lastWait;
        }

        void run(String job, File file) {
            JobOptions options = JobOptions.defaults().withWaitPolicy(WaitPolicy.polling(_ -> pause()));
            try (Communicator comm = Communicator.join(job, rank, 2, options);
                    Halo halo = Halo.create(comm, GRID, JAVA_LONG)) {
                halo.write(file.toPath(), filled(halo, OLD));
                if (rank == starter) {
                    awaitTurn();
                } else {
                    swapTurns();
                }
                takingTurns = true;
                halo.write(file.toPath(), filled(halo, NEW));
            }
        }

        private ShapedArray filled(Halo halo, long value) {
            ShapedArray field = halo.newField();
            Shape tile = halo.tile(rank);
            for (long i = tile.lower(0); i <= tile.upper(0); i++) {
                field.setLong(i, value);
            }
            return field;
        }

        private void pause() {
            if (!takingTurns) {
                Thread.yield();
            } else if (++waits == lastWait) {
                give(new File(cues, "stopped"));
                await(() -> false);
            } else {
                swapTurns();
            }
        }

        private void swapTurns() {
            give(new File(cues, "turn-" + (1 - rank)));
            awaitTurn();
        }

        private void awaitTurn() {
            await(() -> new File(cues, "turn-" + rank).delete() || new File(cues, "killed").exists());
        }

        static void give(File cue) {
            boolean _ = cue.mkdir(); // after the death, nobody takes the turn that was given last
        }
    }
}
