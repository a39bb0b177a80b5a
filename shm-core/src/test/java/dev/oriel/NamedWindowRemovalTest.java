package dev.oriel;

import static dev.oriel.DatatypeTest.assertRefused;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.junit.Peer;
import dev.oriel.testing.Sleepers;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Most ranks of the job never come, and rank 0 is one of them. */
@Timeout(60)
class NamedWindowRemovalTest {
    private static final int RANKS = 256;
    private static final long MIB = 1 << 20;

    private final String job = Suite.newJobName();
    private final Communicator one = Communicator.open(job, 1, RANKS);
    private final Communicator two = Communicator.open(job, 2, RANKS);

    @AfterEach
    void leave() {
        one.close();
        two.close();
    }

    @Test
    void aSingleWindowHasOnePartHoweverManyRanksThereAre() throws IOException {
        long before = Suite.backedBytes(job);
        Window writer = Window.openSingle(one, "table", 4 * MIB, 8);
        assertThat(Suite.backedBytes(job) - before).isBetween(4 * MIB, 4 * MIB + RANKS * 2 * 4096);

        writer.lock(0, LockType.EXCLUSIVE);
        writer.putLong(0, 7, 42);
        writer.unlock(0);
        Window reader = Window.openSingle(two, "table", 4 * MIB, 8);
        assertThat(reader.getLongAcquire(0, 7)).isEqualTo(42);
        assertRefused(ErrorClass.RMA_RANGE, () -> reader.getLongAcquire(1, 0));

        reader.close();
        assertRefused(ErrorClass.SIZE, () -> Window.openSingle(two, "table", MIB, 8));
        assertRefused(ErrorClass.SIZE, () -> Window.open(two, "table", 4 * MIB, 8));
    }

    @Test
    void holdersKeepARemovedWindowAndTheNameGetsANewLayout() throws IOException {
        Window old = Window.openSingle(one, "book", MIB, 8);
        old.signal(0, 0, 42, Op.REPLACE);
        try (WindowObserver observer = WindowObserver.open(job, "book")) {
            assertThat(old.isRemoved() || observer.isRemoved()).isFalse();
            assertThat(Window.remove(two, "book")).isTrue();
            assertThat(Window.remove(two, "book")).isFalse();

            Window upgraded = Window.openSingle(
                    one, "book", 64, 1, WindowOptions.defaults().withSchema(2));
            assertThat(old.isRemoved() && observer.isRemoved()).isTrue();
            assertThat(upgraded.isRemoved()).isFalse();
            assertThat(upgraded.getLongAcquire(0, 0)).isZero();
            old.signal(0, 0, 1, Op.SUM);
            assertThat(observer.sharedQuery(0).get(JAVA_LONG, 0)).isEqualTo(43);

            old.close();
            assertThat(mapsARemovedFile()).isTrue();
        }
        assertThat(mapsARemovedFile()).isFalse();
        assertThat(Window.openSingle(
                                two, "book", 64, 1, WindowOptions.defaults().withSchema(2))
                        .isRemoved())
                .isFalse();
    }

    private boolean mapsARemovedFile() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .anyMatch(line -> line.contains("/" + job + ".oriel/named-book") && line.endsWith("(deleted)"));
    }

    @Test
    void aWindowIsRemovedWhileItsHoldersAreStoppedOrDead() {
        String name = job;
        try (Peer holder = Suite.startPeer()) {
            holder.run(() -> Peer.keep("book", Window.openSingle(Communicator.open(name, 3, RANKS), "book", 64, 8))
                    .lock(0, LockType.EXCLUSIVE));
            holder.stop();
            assertThat(Window.remove(one, "book")).isTrue();
            holder.resume();
            assertThat(holder.call(() -> Peer.<Window>kept("book").isRemoved())).isTrue();
            holder.run(() -> Window.openSingle(Peer.<Window>kept("book").communicator(), "book", 64, 8)
                    .lock(0, LockType.EXCLUSIVE));
        }
        assertThat(Window.remove(one, "book")).isTrue();
        assertThat(Window.openSingle(one, "book", 64, 8).tryLock(0, LockType.EXCLUSIVE, Duration.ZERO))
                .isTrue();
    }

    @Test
    void aWaitForARankThatCanNoLongerOpenTheWindowEnds() {
        Window window = Window.openSingle(one, "book", 64, 8);
        Future<Boolean> waiting = Sleepers.putToSleep(
                "signal",
                () -> assertThatThrownBy(() -> window.awaitSignal(0, 0, Comparison.GE, 1, 9))
                        .isInstanceOf(RankFailedException.class)
                        .hasMessageContaining("removed"));
        Window.remove(two, "book");
        assertThat(waiting).succeedsWithin(Duration.ofSeconds(20));
    }

    @Test
    void anObserverCanTellThatAnAllocatedWindowWasFreed() {
        String alone = Suite.newJobName();
        try (Communicator comm = Communicator.open(alone, 0, 1)) {
            Window window =
                    Window.allocate(comm, 64, 8, WindowOptions.defaults().withName("grid"));
            try (WindowObserver observer = WindowObserver.open(alone, "grid")) {
                assertThat(observer.isRemoved()).isFalse();
                window.close();
                assertThat(observer.isRemoved()).isTrue();
            }
        }
    }

    @Test
    void refusesBadNamesAndClosedCommunicators() {
        assertRefused(ErrorClass.ARG, () -> Window.remove(one, "../job"));
        assertRefused(ErrorClass.ARG, () -> Window.openSingle(one, "", 8, 8));
        assertRefused(ErrorClass.SIZE, () -> Window.openSingle(one, "book", -1, 8));
        two.close();
        assertRefused(ErrorClass.COMM, () -> Window.remove(two, "book"));
    }
}
