package dev.oriel.failure;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.JobOptions;
import dev.oriel.Window;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.job.JobLayout;
import dev.oriel.internal.memory.FileFormat;
import dev.oriel.internal.sys.Memory;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FilesTest extends Scene {
    private static final int OTHER_USER = 54321;

    private Path windowFile() {
        return folder.file(JobFolder.NAMED_WINDOW, "data");
    }

    private void store(long value) {
        try (Communicator comm = Communicator.open(job, 0, 2, persistent())) {
            write(openData(comm), 0, 0, value);
        }
        own(() -> Communicator.remove(job, persistent()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"000", "077"})
    void filesAreOwnerOnlyWhateverTheUmask(String umask) throws IOException {
        Path base = Suite.directory().resolve(job);
        Peer peer = remote(
                Suite.peer()
                        .prefix("sh", "-c", "umask $0 && exec \"$@\"", umask)
                        .environment("ORIEL_DIR", base.toString()),
                0,
                1);
        peer.run(() -> {
            Communicator comm = data().communicator();
            Window.create(comm.duplicate(), comm.allocator().allocate(8), 8);
        });
        try (Stream<Path> files = Files.walk(base)) {
            assertThat(files)
                    .hasSize(7)
                    .allSatisfy(file -> assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                            .isEqualTo(Files.isDirectory(file) ? "rwx------" : "rw-------"));
        }
    }

    @Test
    void aFolderThatIsASymbolicLinkIsRefused(@TempDir Path elsewhere) throws IOException {
        Files.createSymbolicLink(folder.path(), elsewhere);
        assertRefused(() -> local(0, 1), ErrorClass.IO, folder.path().toString(), "symbolic link");
        assertThat(elsewhere).isEmptyDirectory();
        Files.delete(folder.path());
    }

    @Test
    void aFolderThatOthersCanWriteToIsRefused() throws IOException {
        Files.setPosixFilePermissions(
                Files.createDirectory(folder.path()), PosixFilePermissions.fromString("rwxrwxrwx"));
        assertRefused(() -> local(0, 1), ErrorClass.IO, folder.path().toString(), "mode 0777");
        assertThat(folder.path()).isEmptyDirectory();
        Files.delete(folder.path());
    }

    @Test
    void anotherUsersJobIsRefused() throws IOException {
        store(7);
        Object me = Files.getAttribute(folder.path(), "unix:uid");
        assumeTrue(
                catchThrowable(() -> Files.setAttribute(folder.path(), "unix:uid", OTHER_USER)) == null,
                "needs the right to give a folder to a second user");
        try {
            assertRefused(() -> local(1, 2), ErrorClass.IO, folder.path().toString(), "uid " + OTHER_USER, "mode 0700");
            assertThat(folder.removeIfDead()).isFalse();
        } finally {
            Files.setAttribute(folder.path(), "unix:uid", me);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "version, 'layout version is 99, and this release reads versions 1 to 2'",
        "magic, magic number",
        "header, truncated to 100 bytes",
        "body, truncated to 5000 bytes",
        "empty, truncated to 0 bytes"
    })
    void aDamagedForeignOrNewerFileIsRefusedBeforeAnyWrite(String damage, String reason) throws IOException {
        store(7);
        for (Path file : List.of(folder.jobFile(), windowFile())) {
            byte[] whole = Files.readAllBytes(file);
            byte[] damaged = whole.clone();
            switch (damage) {
                case "version" -> damaged[FileFormat.VERSION_OFFSET] = 99;
                case "magic" -> damaged[0]++;
                case "header" -> damaged = Arrays.copyOf(whole, 100);
                case "body" -> damaged = Arrays.copyOf(whole, 5000);
                default -> damaged = new byte[0];
            }
            Files.write(file, damaged);
            assertRefused(
                    () -> {
                        try (Communicator comm = Communicator.open(job, 0, 2)) {
                            openData(comm);
                        }
                    },
                    ErrorClass.IO,
                    file.toString(),
                    reason);
            assertThat(folder.removeIfDead()).isFalse();
            assertThat(file).hasBinaryContent(damaged);
            Files.write(file, whole);
        }
        assertThat(read(local(0, 2), 0, 0)).isEqualTo(7);
    }

    /** What a creator leaves if it dies after making the file, after sizing it, and amid its header. */
    @ParameterizedTest
    @ValueSource(ints = {0, 12, 20_000})
    void aHalfWrittenFileBlocksNobody(int bytes) throws IOException {
        Files.createDirectory(
                folder.path(), PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        Files.write(folder.file("draft", ""), new byte[bytes]);
        Communicator comm = own(Communicator.open(job, 0, 1));
        Files.write(folder.file("draft", ""), new byte[bytes]);
        assertThat(read(openData(comm), 0, 0)).isZero();
        assertThat(folder.files("")).containsExactly(folder.jobFile(), windowFile());
    }

    @Test
    void aPersistentJobWhoseCreatorDiedBeforeEnteringIsStillNew() throws IOException {
        Communicator.open(job, 0, 2, persistent()).close();
        byte[] file = Files.readAllBytes(folder.jobFile());
        Arrays.fill(file, JobLayout.CROWDED_OFFSET, file.length, (byte) 0);
        Files.write(folder.jobFile(), file);
        assertThat(own(Communicator.open(job, 1, 2)).createdJob()).isTrue();
    }

    @Test
    void aKillAtAnyStepOfCreatingOrRemovingBlocksNoLaterStart() throws InterruptedException {
        List<String> names = IntStream.range(0, 24).mapToObj(i -> job + "-" + i).toList();
        Peer victim = own(Suite.startPeer());
        victim.run(() -> {
            CountDownLatch cycles = new CountDownLatch(10 * names.size());
            for (String name : names) {
                begin(() -> {
                    while (true) {
                        try (Communicator comm = Communicator.open(name, 1, 2)) {
                            write(openData(comm), 0, 0, 7);
                        }
                        cycles.countDown();
                    }
                });
            }
            cycles.await();
        });
        victim.kill();
        for (String name : names) {
            try (Communicator comm = Communicator.join(name, 0, 1)) {
                assertThat(read(openData(comm), 0, 0)).isZero();
            }
            assertThat(JobFolder.of(folder.base(), name).path()).doesNotExist();
        }
    }

    @Test
    void ranksCarryOnWhenTheirFilesAreDeletedAndLatecomersAreToldWhy() throws Exception {
        Window window = local(0, 3);
        Peer peer = remote(1, 3);
        for (Path file : folder.files("")) {
            Files.delete(file);
        }
        assertRefused(() -> Window.open(window.communicator(), "other", 8, 8), ErrorClass.IO, "deleted");
        Files.delete(folder.path());

        JobOptions brief = JobOptions.defaults().withTimeout(Duration.ofMillis(100));
        assertRefused(() -> Communicator.open(job, 2, 3, brief), ErrorClass.TIMEOUT, "deleted");
        peer.run(() -> {
            write(data(), 0, 0, 7);
            data().lock(1, EXCLUSIVE);
        });
        assertThat(read(window, 0, 0)).isEqualTo(7);
        assertThat(window.tryLock(1, SHARED, Duration.ofMillis(50))).isFalse();
        assertThat(window.communicator().failedRanks()).isEqualTo(Group.of());
        peer.kill();
        assertAbandoned(() -> window.lock(1, SHARED), 1, "has died");
        assertThat(folder.path()).doesNotExist();

        Future<Window> patient = supply(() -> local(2, 3));
        window.communicator().close();
        assertThat(patient.get().communicator().createdJob()).isTrue();
    }

    @Test
    void aJobThatAnEarlierReleaseIsRunningIsRefusedAndAStoredOneIsMigrated() {
        Communicator earlier = own(Communicator.open(job, 0, 2, persistent()));
        Memory.putInt(scopeOf(openData(earlier)).job().file().field(FileFormat.VERSION_OFFSET), 1);
        assertRefused(() -> local(1, 2), ErrorClass.IO, "layout version 1", "Stop them all first");
        earlier.close();
        long version = scopeOf(local(1, 2)).job().file().field(FileFormat.VERSION_OFFSET);
        assertThat(Memory.getInt(version)).isEqualTo(FileFormat.VERSION);
    }
}
