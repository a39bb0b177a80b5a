package dev.oriel.ipc;

import static dev.oriel.ipc.Messages.assertRefused;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.JobOptions;
import dev.oriel.LockType;
import dev.oriel.RankStatus;
import dev.oriel.Window;
import dev.oriel.WindowObserver;
import dev.oriel.internal.sys.Descriptor;
import dev.oriel.internal.sys.Linux;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs an owner, a member of its readers' group and a stranger as three real users, for which it has to be root. */
@Timeout(120)
class ReadersTest {
    private static final int OWNER = 61_001;
    private static final int READER = 61_002;
    private static final int STRANGER = 61_003;
    private static final int GROUP = 61_010;

    @TempDir
    private static Path copies;

    @TempDir
    private Path shared;

    private String base;

    /** Other users may not be able to read the class path where it is. */
    @BeforeAll
    static void copyTheClassPath() throws IOException, InterruptedException {
        assumeTrue(Linux.effectiveUserId() == 0, "needs root");
        List<String> command = new ArrayList<>(List.of(
                "sh", "-c", "for e; do cp -r \"$e/.\" . 2>/dev/null || cp \"$e\" .; done; chmod -R a+rX .", "sh"));
        command.addAll(List.of(System.getProperty("java.class.path").split(File.pathSeparator)));
        assertThat(new ProcessBuilder(command)
                        .directory(copies.toFile())
                        .start()
                        .waitFor())
                .isZero();
    }

    @BeforeEach
    void makeADirectoryThatAllCanEnter() throws IOException {
        Files.setPosixFilePermissions(shared, PosixFilePermissions.fromString("rwxrwxrwx"));
        base = shared.resolve("jobs").toString();
    }

    /** The JVM starts as root, who alone can reach the test's socket. */
    private Peer as(int user, int group) {
        Peer peer = Suite.peer()
                .classPath(copies + File.pathSeparator + copies + "/*")
                .environment("ORIEL_DIR", base)
                .start();
        peer.run(() -> {
            callLibc("setgroups", 0);
            callLibc("setgid", group);
            callLibc("setuid", user);
        });
        return peer;
    }

    /** Unlike the bare system calls, these change all threads. */
    @SuppressWarnings("restricted")
    private static void callLibc(String name, int argument) {
        Linker linker = Linker.nativeLinker();
        MethodHandle function = linker.downcallHandle(
                linker.defaultLookup().findOrThrow(name), FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG));
        assertThatCode(() ->
                        assertThat((int) function.invokeExact(argument, 0L)).isZero())
                .doesNotThrowAnyException();
    }

    private static void serve(String group) {
        Communicator comm = Communicator.open(
                "bank", 0, 2, JobOptions.defaults().withReaders(group).withPersistence(true));
        Window window = Peer.keep("window", Window.open(comm, "accounts", 8, 8));
        window.local().set(JAVA_LONG, 0, 42);
        Counter.open(comm, "starts").add(1);
    }

    @Test
    void aMemberReadsButCanNeitherWriteNorHoldUpARank() throws IOException {
        String folder = base + "/bank.oriel";
        try (Peer owner = as(OWNER, GROUP);
                Peer reader = as(READER, GROUP);
                Peer stranger = as(STRANGER, STRANGER);
                Peer heir = as(OWNER, GROUP)) {
            owner.run(() -> serve(Integer.toString(GROUP)));
            owner.run(() -> Peer.<Window>kept("window").lock(0, LockType.EXCLUSIVE));
            stranger.run(() -> assertRefused(ErrorClass.IO, "permission denied", () -> Snapshot.of("bank")));
            reader.run(() -> {
                assertThat(WindowObserver.open("bank", "accounts")
                                .sharedQuery(0)
                                .get(JAVA_LONG, 0))
                        .isEqualTo(42);
                assertThat(Snapshot.of("bank").counters()).containsExactly(new Snapshot.CounterValue("starts", 0, 1));
                assertThat(Snapshot.of("bank").ranks().getFirst().status().state())
                        .isEqualTo(RankStatus.State.ALIVE);
                assertRefused(ErrorClass.IO, "owner uid " + OWNER, () -> Communicator.open("bank", 1, 2));
                assertRefused(
                        ErrorClass.IO, "owner uid " + OWNER, () -> Communicator.remove("bank", JobOptions.defaults()));
                Peer.keep("locks", lockAllThatCanBeOpened(folder));
            });
            owner.kill();
            reader.run(() -> assertThat(
                            Snapshot.of("bank").ranks().getFirst().status().state())
                    .isEqualTo(RankStatus.State.DEAD));
            heir.run(() -> {
                serve("");
                Window window = Peer.kept("window");
                window.recover(0);
                window.communicator().close();
            });
            reader.run(
                    () -> assertThat(Snapshot.of("bank").counters().getFirst().value())
                            .isEqualTo(2));
            heir.run(() -> assertThat(Communicator.remove("bank", JobOptions.defaults()))
                    .isTrue());
            assertThat(Path.of(base)).isEmptyDirectory();
        }
    }

    private static List<Descriptor> lockAllThatCanBeOpened(String folder) {
        List<Descriptor> held = new ArrayList<>();
        List<File> files = new ArrayList<>(List.of(new File(folder).listFiles()));
        files.add(new File(folder));
        for (File file : files) {
            assertThat(file.canWrite()).isFalse();
            if (file.canRead()) {
                held.add(Descriptor.openIfPresent(file.toPath(), Descriptor.Mode.READ));
                assertThat(held.getLast().tryLock()).isTrue();
                held.getLast().mark(0);
            }
        }
        assertThat(held).hasSize(4);
        return held;
    }

    @Test
    void byDefaultOnlyTheOwnerAndRootCanLook() {
        try (Peer owner = as(OWNER, GROUP);
                Peer reader = as(READER, GROUP)) {
            owner.run(() -> assertRefused(ErrorClass.ARG, "no such group", () -> serve("no-such-group")));
            owner.run(() -> assertRefused(ErrorClass.ARG, "a member", () -> serve(Integer.toString(STRANGER))));
            owner.run(() -> serve(""));
            reader.run(() -> assertRefused(ErrorClass.IO, "permission denied", () -> Snapshot.of("bank")));
            assertThat(Snapshot.of("bank", JobOptions.defaults().withDirectory(Path.of(base)))
                            .counters())
                    .hasSize(1);
        }
    }

    @Test
    void admittingReadersNeedsNoWait() {
        JobOptions options =
                JobOptions.defaults().withReaders(Integer.toString(GROUP)).withTimeout(Duration.ZERO);
        assertThatCode(() ->
                        Communicator.open(Suite.newJobName(), 0, 1, options).close())
                .doesNotThrowAnyException();
    }

    @Test
    void aFormerReaderCannotHoldUpAJobWithoutReaders() throws IOException {
        Path folder = Files.createDirectory(shared.resolve("bank.oriel"));
        Files.setAttribute(folder, "unix:mode", 0b010_111_101_000);
        try (Descriptor held = Descriptor.openIfPresent(folder, Descriptor.Mode.READ)) {
            assertThat(held.tryLock()).isTrue();
            JobOptions options = JobOptions.defaults().withDirectory(shared).withTimeout(Duration.ofSeconds(5));
            Communicator.open("bank", 0, 1, options).close();
        }
        assertThat(shared).isEmptyDirectory();
    }

    @Test
    void aLaxModeAdmitsNoReaders() throws IOException {
        JobOptions options = JobOptions.defaults().withDirectory(shared).withPersistence(true);
        Communicator.open("bank", 0, 1, options).close();
        Path folder = shared.resolve("bank.oriel");
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
        try (Communicator comm = Communicator.open("bank", 0, 1, options)) {
            Window.open(comm, "accounts", 8, 8).close();
        }
        assertThat(Files.getPosixFilePermissions(folder.resolve("named-accounts")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(folder.resolve("lock")).doesNotExist();
    }

    @Test
    void theModeThatKubernetesSetsIsNamed() throws IOException {
        String job = Suite.newJobName();
        Communicator.open(job, 0, 1, JobOptions.defaults().withPersistence(true))
                .close();
        Files.setAttribute(Suite.directory().resolve(job + ".oriel"), "unix:mode", 0b010_111_111_000);
        assertThatThrownBy(() -> Communicator.open(job, 0, 1)).hasMessageContaining("fsGroup");
    }
}
