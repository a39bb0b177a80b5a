package dev.oriel;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.internal.job.JobLayout;
import dev.oriel.internal.job.MeetingLayout;
import dev.oriel.internal.memory.FileFormat;
import dev.oriel.internal.sync.ControlLayout;
import dev.oriel.internal.sync.LockLayout;
import dev.oriel.internal.wait.WaitKind;
import dev.oriel.internal.wait.WaitRecord;
import dev.oriel.internal.window.WindowLayout;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Persistent jobs are stored data. {@link #main} records a new layout version; recorded ones are never changed. */
@EnabledOnOs(architectures = "amd64", disabledReason = "the stored jobs have x86-64's page size")
class StoredJobTest {
    private static final Path STORED = Path.of("src/test/resources/stored");
    private static final WindowOptions SCHEMA = WindowOptions.defaults().withSchema(7);
    private static final int LOCK = 8;

    static IntStream versions() {
        return IntStream.rangeClosed(1, FileFormat.VERSION);
    }

    @ParameterizedTest
    @MethodSource("versions")
    void aStoredJobOpensWithItsDataAndItsAbandonedLocks(int version) throws IOException {
        String job = Suite.newJobName();
        Path folder = Files.createDirectory(
                Suite.directory().resolve(job + ".oriel"),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        for (String file : List.of("job", "named-accounts")) {
            Files.copy(STORED.resolve("v" + version + "/bank.oriel/" + file), folder.resolve(file));
        }
        JobOptions options = JobOptions.defaults().withDirectory(Suite.directory());
        try (Communicator comm = Communicator.open(job, 1, 2, options);
                Window window = Window.open(comm, "accounts", 256, 8, SCHEMA)) {
            assertThat(comm.createdJob()).isFalse();
            assertThat(window.sharedQuery(0).get(JAVA_LONG, 0)).isEqualTo(1000);
            assertThat(window.local().get(JAVA_LONG, 248)).isEqualTo(-1001);
            assertThat(window.tryLock(1, LockType.EXCLUSIVE, Duration.ZERO)).isTrue();
            assertThatThrownBy(() -> window.lock(0, LockType.SHARED)).isInstanceOf(LockAbandonedException.class);
            assertThatThrownBy(window.sharedLock(1, LOCK).readLock()::lock).isInstanceOf(LockAbandonedException.class);
        }
        assertThat(Communicator.remove(job, options)).isTrue();
    }

    @Test
    void theLayoutHasNotChangedWithoutItsVersion() throws Exception {
        assertThat(layout())
                .containsExactlyElementsOf(
                        Files.readAllLines(STORED.resolve("v" + FileFormat.VERSION + "/layout.txt")));
    }

    /** Lists each layout's constants, its computed offsets for 3 ranks, and the ordinals that are stored. */
    private static List<String> layout() throws ReflectiveOperationException {
        List<String> lines = new ArrayList<>();
        for (Class<?> layout : List.of(
                FileFormat.class,
                JobLayout.class,
                MeetingLayout.class,
                WaitRecord.class,
                WindowLayout.class,
                ControlLayout.class,
                LockLayout.class)) {
            for (Field field : layout.getFields()) {
                if (field.getType().isPrimitive()) {
                    lines.add(layout.getSimpleName() + "." + field.getName() + " = " + field.get(null));
                }
            }
            for (Method method : layout.getMethods()) {
                if (Modifier.isStatic(method.getModifiers())
                        && Arrays.equals(method.getParameterTypes(), new Class<?>[] {int.class})) {
                    lines.add(layout.getSimpleName() + "." + method.getName() + "(3) = " + method.invoke(null, 3));
                }
            }
        }
        lines.add("Flavor = " + Arrays.toString(Flavor.values()));
        lines.add("WaitKind = " + Arrays.toString(WaitKind.values()));
        lines.sort(null);
        return lines;
    }

    /** Run in the module's folder. It halts with locks held, as a killed service would leave them. */
    static void main() throws Exception {
        Path directory = Files.createDirectories(STORED).resolve("v" + FileFormat.VERSION);
        Files.write(Files.createDirectory(directory).resolve("layout.txt"), layout());
        JobOptions options = JobOptions.defaults().withDirectory(directory).withPersistence(true);
        Window window = Window.open(Communicator.open("bank", 0, 2, options), "accounts", 256, 8, SCHEMA);
        window.lock(0, LockType.EXCLUSIVE);
        window.lock(1, LockType.SHARED);
        window.putLong(0, 0, 1000);
        window.putLong(1, 31, -1001);
        window.sharedLock(1, LOCK).writeLock().lock();
        Runtime.getRuntime().halt(0);
    }
}
