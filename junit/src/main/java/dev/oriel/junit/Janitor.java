package dev.oriel.junit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/**
 * A shell that waits for the end of a test run, however it ends, then kills the run's processes and deletes its files.
 * It learns of the end from a pipe, which the kernel closes when the test's JVM dies.
 *
 * <p>It knows the processes by a variable in their environment, so it also finds those that are stopped and those that
 * they have started, and never takes a recycled process id for one of them. It knows the files by their names' prefix.
 */
final class Janitor implements AutoCloseable {
    private static final String MARK = "ORIEL_TEST_RUN";

    /** Its arguments are the mark, the prefix and two directories. */
    private static final String SCRIPT = """
            echo ready
            cat >/dev/null
            for round in $(seq 100); do
                marked=$(grep -lsxzF "$1" /proc/[0-9]*/environ | cut -d/ -f3)
                [ -n "$marked" ] || break
                kill -9 $marked
                for pid in $marked; do rm -f /tmp/hsperfdata_*/$pid; done
                sleep 0.01
            done
            chmod -R u+rwX -- "$3/$2"-* "$4/$2"-*
            rm -rf -- "$3/$2"-* "$4/$2"-*
            """;

    /**
     * An IDE or a time limit kills the test's JVM with its descendants or its process group. So the script runs as an
     * orphan in a session of its own, and two {@code cat}s that may die with the JVM connect it to the pipes.
     */
    private static final String DETACH = """
            cat | (exec 3<&0; setsid sh -c "$0" janitor "$@" <&3 &) | cat
            """;

    private final String run;
    private final Process relay;

    /** Returns once the janitor is out of reach of whatever kills this JVM. */
    Janitor(String run, Path directory, Path otherDirectory) throws IOException {
        this.run = run;
        ProcessBuilder shell = new ProcessBuilder(
                        "sh", "-c", DETACH, SCRIPT, MARK + "=" + run, run, "" + directory, "" + otherDirectory)
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        shell.environment().remove(MARK); // if a test has started this run, its janitor must spare ours
        relay = shell.start();
        if (relay.inputReader().readLine() == null) {
            throw new IOException("The shell that tidies up after the tests has ended at once. Is setsid installed?");
        }
    }

    void mark(ProcessBuilder process) {
        process.environment().put(MARK, run);
    }

    /** Blocks until the processes and the files are gone. */
    @Override
    public void close() {
        try {
            relay.getOutputStream().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Jvm.waitFor(relay);
    }
}
