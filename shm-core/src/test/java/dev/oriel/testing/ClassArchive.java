package dev.oriel.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.junit.Peer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.net.StandardProtocolFamily;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * A class-data archive of the JDK classes that a rank loads. The tests start hundreds of JVMs, and it takes a third off
 * each start. It holds nothing of ours, so it never goes stale, and all modules share it.
 */
public final class ClassArchive {
    private static final Path FILE =
            Path.of("../target/jdk-" + Runtime.version() + ".jsa").toAbsolutePath();

    /** For any JVM. One whose other options do not suit the archive goes without it, in silence. */
    public static final List<String> JVM_OPTIONS =
            List.of("-XX:SharedArchiveFile=" + path(), "-Xlog:cds*=off,aot*=off");

    private ClassArchive() {}

    /** Returns the archive, which the first caller makes. */
    public static Path path() {
        try {
            Files.createDirectories(FILE.getParent());
            try (FileChannel lock =
                    FileChannel.open(Path.of(FILE + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                lock.lock();
                if (!Files.exists(FILE)) {
                    dump();
                }
            }
            return FILE;
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException("Cannot make " + FILE, e);
        }
    }

    private static void dump() throws IOException, InterruptedException {
        String classes = FILE + ".list";
        java(
                "-XX:DumpLoadedClassList=" + classes,
                "-cp",
                System.getProperty("java.class.path"),
                Sample.class.getName());
        java("-Xshare:dump", "-XX:SharedClassListFile=" + classes, "-XX:SharedArchiveFile=" + FILE + ".new", "-cp", "");
        Files.move(Path.of(FILE + ".new"), FILE);
    }

    private static void java(String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "--add-modules=jdk.incubator.vector"));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = process.inputReader().readAllAsString();
        assertThat(process.waitFor()).as(output).isZero();
    }

    /** Does a little of all that the tests' JVMs do. */
    static final class Sample {
        private Sample() {}

        static void main() throws Exception {
            SocketChannel.open(StandardProtocolFamily.UNIX).close();
            String job = Suite.newJobName();
            Peer.Task<Long> task = () -> {
                try (Communicator comm = Communicator.join(job, 0, 1);
                        Window window = Window.allocate(comm, Long.BYTES, 1)) {
                    window.fence();
                    window.local().fill((byte) 0);
                    return window.fetchAndOpLong(0, 0, comm.allReduceLong(1, Op.SUM), Op.SUM);
                }
            };
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            new ObjectOutputStream(bytes).writeObject(task);
            Peer.Task<?> copy =
                    (Peer.Task<?>) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
            try (ExecutorService executor = Executors.newSingleThreadExecutor()) {
                assertThat("%s %.1f".formatted(executor.submit(copy::call).get(), 0.0))
                        .matches("0 0.0");
            }
            new ProcessBuilder("true").start().onExit().join();
        }
    }
}
