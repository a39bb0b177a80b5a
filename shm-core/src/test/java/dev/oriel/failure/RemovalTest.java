package dev.oriel.failure;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Flavor;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.WindowObserver;
import dev.oriel.WindowOptions;
import dev.oriel.internal.job.JobFile;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.job.JobLayout;
import dev.oriel.internal.job.NameTable;
import dev.oriel.internal.sys.Memory;
import dev.oriel.junit.Peer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What nobody holds is removed, and one name never means two windows. */
class RemovalTest extends Scene {
    private static final WindowOptions NAMED = WindowOptions.defaults().withName("state");

    private static Communicator comm() {
        return data().communicator();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theFilesOfALastHolderThatIsKilledOrLeavesAreRemoved(boolean killed) {
        Communicator comm = local(0, 2).communicator();
        Peer holder = remote(1, 2);
        Future<?> creating = holder.submitAction(() -> {
            Window.allocate(comm(), 8, 8, NAMED);
            Window.createDynamic(comm().duplicate()).attach(comm().allocator().allocate(8));
        });
        Window.allocate(comm, 8, 8, NAMED).close();
        try (Communicator copy = comm.duplicate()) {
            Window.createDynamic(copy).close();
        }
        holder.await(creating);
        assertThat(folder.files("")).hasSize(6);

        if (killed) {
            holder.kill();
        } else {
            holder.run(() -> comm().close());
        }
        await(() -> folder.files("").size() == 2);
        assertThat(Window.open(comm, "state", 16, 8).flavor()).isEqualTo(Flavor.NAMED);
    }

    @Test
    void aDeadRanksAttachedMemoryStaysAsLongAsItsWindow() {
        Communicator comm = local(0, 2).communicator();
        Peer victim = remote(1, 2);
        Future<Long> attaching = victim.submit(() -> {
            comm().duplicate();
            return Window.createDynamic(comm()).attach(comm().allocator().allocateFrom(JAVA_LONG, 7));
        });
        comm.duplicate().close();
        Window window = Window.createDynamic(comm);
        long disp = victim.await(attaching);
        victim.kill();
        await(() -> folder.files(JobFolder.MEETING).isEmpty()); // so there has been a sweep

        assertThat(window.getLongAcquire(1, disp)).isEqualTo(7);
        window.close();
        await(() -> folder.files(JobFolder.HEAP).isEmpty());
    }

    @Test
    void aNameMeansTheLatestWindowThatIsStillHeld() {
        Communicator comm = own(Communicator.open(job, 0, 1));
        Window older = Window.allocate(comm, 8, 8, NAMED);
        Window newer = Window.allocate(comm, 8, 8, NAMED);
        older.putLongRelease(0, 0, 1);
        newer.putLongRelease(0, 0, 2);
        assertThat(observed()).isEqualTo(2);
        newer.close();
        assertThat(observed()).isEqualTo(1);
        older.free();
        assertRefused(this::observed, ErrorClass.WIN, "no window");
    }

    private long observed() {
        try (WindowObserver observer = WindowObserver.open(job, "state")) {
            return observer.sharedQuery(0).get(JAVA_LONG, 0);
        }
    }

    @Test
    void aDeletedFileDoesNotBecomeASecondWindow() throws IOException {
        Window window = local(0, 2);
        Files.delete(folder.file(JobFolder.NAMED_WINDOW, "data"));
        assertRefused(() -> local(1, 2), ErrorClass.IO, "\"data\"", "has been deleted");
        assertThat(window.fetchAndOpLong(1, 0, 1, Op.SUM)).isZero();
    }

    @Test
    void thousandsOfNamesAreAllRememberedAndForgotten() {
        NameTable names = scopeOf(local(0, 1)).job().file().names();
        int count = 3000;
        IntStream.rangeClosed(1, count).forEach(id -> names.add("w" + id % 2000, id));
        assertThat(IntStream.rangeClosed(1001, count)).allMatch(id -> names.find("w" + id % 2000) == id);
        IntStream.rangeClosed(1001, count).forEach(id -> names.remove("w" + id % 2000, id));
        assertThat(IntStream.rangeClosed(1, 2000)).allMatch(id -> names.find("w" + id % 2000) == (id > 1000 ? 0 : id));
    }

    @Test
    void theJobServesShutdownHooksAndIsRemovedAfterThem() throws InterruptedException {
        List<Peer> peers = List.of(remote(0, 2), remote(1, 2));
        for (Peer peer : peers) {
            peer.run(() -> Runtime.getRuntime().addShutdownHook(new Thread(RemovalTest::lastWords)));
            peer.submitAction(() -> System.exit(0));
        }
        for (Peer peer : peers) {
            assertThat(peer.awaitOutput()).contains("last words: 2");
        }
        assertThat(folder.path()).doesNotExist();
    }

    /** Waits until both JVMs have begun to exit, and then makes one file of every kind. It closes nothing. */
    private static void lastWords() {
        JobFile file = scopeOf(data()).job().file();
        await(() -> IntStream.range(0, 2)
                .allMatch(rank -> Memory.getIntVolatile(file.field(rank, JobLayout.EXITING_OFFSET)) != 0));
        Window.create(comm().duplicate(), comm().allocator().allocate(8), 8).fence();
        Window window = Window.open(comm(), "last words", 8, 8);
        window.fetchAndOpLong(0, 0, 1, Op.SUM);
        comm().barrier();
        System.out.println("last words: " + window.getLongAcquire(0, 0));
    }

    @Test
    void aPersistentJobKeepsItsWindowsWhenItsLastRankExits() {
        own(Communicator.open(job, 0, 2, persistent())).close();
        Peer peer = remote(1, 2);
        peer.run(
                () -> data().putLongRelease(0, 0, comm().allocator().allocate(7).byteSize()));
        peer.submitAction(() -> System.exit(0));
        peer.awaitExit();
        assertThat(folder.files("")).containsExactly(folder.jobFile(), folder.file(JobFolder.NAMED_WINDOW, "data"));
        assertThat(local(0, 2).getLongAcquire(0, 0)).isEqualTo(7);
    }
}
