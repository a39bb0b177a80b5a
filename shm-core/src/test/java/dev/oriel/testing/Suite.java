package dev.oriel.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.oriel.Communicator;
import dev.oriel.junit.Peer;
import dev.oriel.junit.Sandbox;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * One {@link Sandbox} for all tests of a JVM that enter jobs from that JVM itself. From the first call on it is that
 * JVM's default directory, so that they can use the API without options. Call this class in the test, not in code that
 * is sent elsewhere.
 */
public final class Suite {
    private static final Sandbox SANDBOX = Sandbox.open();
    private static final AtomicInteger NAMES = new AtomicInteger();

    static {
        System.setProperty("oriel.dir", directory().toString());
        Runtime.getRuntime().addShutdownHook(new Thread(SANDBOX::close));
    }

    private Suite() {}

    public static Path directory() {
        return SANDBOX.directory();
    }

    /** Returns a job name that this run has not used. */
    public static String newJobName() {
        return "test-" + NAMES.incrementAndGet();
    }

    /** Returns the memory that a job's files take. Their holes take none. */
    public static long backedBytes(String job) throws IOException {
        String folder = directory().resolve(job + ".oriel").toString();
        try (BufferedReader du =
                new ProcessBuilder("du", "-sB1", folder).start().inputReader()) {
            return Long.parseLong(du.readLine().split("\t", -1)[0]);
        }
    }

    public static Peer.Builder peer() {
        return SANDBOX.peer().jvmOptions(ClassArchive.JVM_OPTIONS.toArray(String[]::new));
    }

    public static Peer startPeer() {
        return peer().start();
    }

    /**
     * Describes a peer whose {@code ORIEL_DIR} is a file system that only it sees. Skips the test where the host does
     * not allow that.
     *
     * @param mountOptions such as {@code -t tmpfs -o size=2m}
     */
    public static Peer.Builder peerOnOwnFileSystem(Path mountPoint, String mountOptions)
            throws IOException, InterruptedException {
        String directory = mountPoint.toString();
        String mount = "mount " + mountOptions + " none \"$0\"";
        assumeUnshareRuns("-rm", "sh", "-c", mount, directory);
        return peer().prefix("unshare", "-rm", "sh", "-c", mount + " && exec \"$@\"", directory)
                .environment("ORIEL_DIR", directory);
    }

    /** Describes a peer with a pid namespace of its own. Skips the test where the host does not allow that. */
    public static Peer.Builder peerInOwnPidNamespace() throws IOException, InterruptedException {
        assumeUnshareRuns("-rpf", "true");
        return peer().prefix("unshare", "-rpf");
    }

    private static void assumeUnshareRuns(String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of("sh", "-c", "unshare \"$@\"", "sh"));
        command.addAll(List.of(arguments));
        assumeTrue(new ProcessBuilder(command).start().waitFor() == 0, "needs unshare and user namespaces");
    }

    /** What each rank does. */
    @FunctionalInterface
    public interface RankBody extends Serializable {
        void run(Communicator comm) throws Exception;
    }

    /** As {@link Sandbox#onRanks}, for a body without a result. */
    public static void runRanks(int size, RankBody body) {
        onRanks(size, new WithoutResult(body));
    }

    /** No lambda, which would make every rank initialise this class and open a sandbox of its own. */
    private record WithoutResult(RankBody body) implements Sandbox.RankTask<Boolean> {
        @Override
        public Boolean call(Communicator comm) throws Exception {
            body.run(comm);
            return true;
        }
    }

    public static <T> List<T> onRanks(int size, Sandbox.RankTask<T> task) {
        return SANDBOX.onRanks(size, task);
    }
}
