package dev.oriel.failure;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.WindowOptions;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.junit.Peer;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ServicesTest extends Scene {
    @Test
    void aFeedStartsAloneAndOthersComeInAnyOrder() {
        Window feed = local(2, 4);
        write(feed, 2, 0, 42);
        write(feed, 3, 1, 43);
        assertThat(read(feed, 0, 0)).isZero();

        Window last = local(3, 4);
        Window first = local(0, 4);
        assertThat(read(first, 2, 0)).isEqualTo(42);
        assertThat(last.local().getAtIndex(JAVA_LONG, 1)).isEqualTo(43);
        assertThat(Stream.of(feed, last, first)
                        .map(window -> window.communicator().createdJob()))
                .containsExactly(true, false, false);
        assertThat(feed.communicator().failedRanks()).isEqualTo(Group.of());
    }

    @Test
    void aRankFindsItsDataAfterAKillAndAfterACleanStop() {
        Window survivor = local(0, 2);
        Peer victim = remote(1, 2);
        victim.run(() -> {
            write(data(), 1, 0, 7);
            data().lock(0, SHARED);
            data().putLong(0, 0, 8);
            data().flush(0);
        });
        victim.kill();
        assertThat(survivor.communicator().failedRanks()).isEqualTo(Group.of(1));
        assertThat(read(survivor, 0, 0)).isEqualTo(8);
        write(survivor, 1, 0, read(survivor, 1, 0) + 1);

        for (long expected = 8; expected < 11; expected++) {
            Window back = local(1, 2);
            assertThat(back.communicator().createdJob()).isFalse();
            assertThat(back.fetchAndOpLong(1, 0, 1, Op.SUM)).isEqualTo(expected);
            write(back, 0, 0, expected); // its predecessor's shared lock is not its own
            back.communicator().close();
            assertThat(survivor.communicator().failedRanks()).isEqualTo(Group.of());
        }
    }

    @Test
    void aPersistentJobKeepsDataAndAbandonedLocksUntilItIsRemoved() throws Exception {
        Communicator creator = own(Communicator.open(job, 0, 2, persistent()));
        write(openData(creator), 0, 0, 7);
        creator.close();
        Peer victim = remote(1, 2);
        victim.run(() -> {
            data().communicator().allocator().allocate(8);
            data().lock(1, EXCLUSIVE);
        });
        assertRefused(() -> Communicator.remove(job, persistent()), ErrorClass.COMM, "is running");
        victim.kill();
        assertThat(folder.removeIfDead()).isFalse();
        assertRefused(() -> Communicator.join(job, 0, 2), ErrorClass.COMM, "Communicator.open");

        Window window = local(0, 2);
        Window other = local(1, 2);
        assertThat(window.communicator().createdJob()).isFalse();
        assertThat(folder.files(JobFolder.HEAP)).isEmpty();
        assertThat(read(window, 0, 0)).isEqualTo(7);
        assertAbandoned(() -> window.lock(1, SHARED), 1, "come back");
        Future<?> fence = begin(other::fence);
        window.fence();
        fence.get();

        window.communicator().close();
        other.communicator().close();
        assertThat(Communicator.remove(job, persistent())).isTrue();
        assertThat(Communicator.remove(job, persistent())).isFalse();
        assertThat(read(local(0, 3), 0, 0)).isZero();
    }

    @Test
    void disagreementsAreRefusedWithBothValuesAndHarmNobody() {
        WindowOptions schema = WindowOptions.defaults().withSchema(3);
        Window window = Window.open(own(Communicator.open(job, 0, 2)), "w", 64, 8, schema);
        write(window, 1, 0, 7);
        assertRefused(() -> local(1, 5), ErrorClass.SIZE, "has 5 ranks", "it has 2");
        assertRefused(() -> local(0, 2), ErrorClass.RANK, "Rank 0", "twice");
        assertRefused(() -> Communicator.open(job, 1, 2, persistent()), ErrorClass.INFO, "persistent");
        assertRefused(() -> Communicator.join(job, 1, 2), ErrorClass.COMM, "Communicator.open");

        Communicator comm = own(Communicator.open(job, 1, 2));
        assertRefused(() -> Window.open(comm, "w", 72, 8, schema), ErrorClass.SIZE, "64", "72");
        assertRefused(() -> Window.open(comm, "w", 64, 4, schema), ErrorClass.DISP, "unit 8", "for 4");
        assertRefused(() -> Window.open(comm, "w", 64, 8, schema.withSchema(4)), ErrorClass.INFO, "schema 3", "for 4");
        assertThat(read(Window.open(comm, "w", 64, 8, schema), 1, 0)).isEqualTo(7);
        assertRefused(() -> Window.open(comm, "w", 64, 8, schema), ErrorClass.WIN, "already");
    }

    @Test
    void aRankClosesEverythingThoughOneThingFailsToClose() {
        Window survivor = local(0, 2);
        Window window = local(1, 2);
        MemorySegment view = window.local();
        Lifetime job = scopeOf(window).job().lifetime();
        job.child(ErrorClass.OP, "test").setOwner(new Lifetime.Owner() {
            @Override
            public void beforeCutOff() {
                throw new IllegalStateException("stuck");
            }
        });
        assertThatThrownBy(window.communicator()::close).hasMessage("stuck");
        assertThat(view.scope().isAlive()).isFalse();
        assertBlames(survivor::fence, 1, "left");
    }
}
