package dev.oriel;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the options about pages really obtain, by the kernel's own accounts. */
class WindowPagesTest {
    private static final long MIB = 1 << 20;
    private static final long PART_BYTES = 128 * MIB;
    private static final long STRIDE = 4096;
    /** The JVM takes a few faults of its own, as when it switches to compiled code. */
    private static final long STRAY_FAULTS = 64;

    @BeforeAll
    static void needsRoom() throws IOException {
        assumeTrue(Files.getFileStore(Suite.directory()).getUsableSpace() > 4 * PART_BYTES, "/dev/shm is too small");
    }

    private static long minorFaults() throws IOException {
        String stat = Files.readString(Path.of("/proc/thread-self/stat"));
        return Long.parseLong(stat.substring(stat.lastIndexOf(')') + 2).split(" ")[7]);
    }

    private static void writeEveryPage(MemorySegment part) {
        for (long offset = 0; offset < part.byteSize(); offset += STRIDE) {
            part.set(JAVA_LONG, offset, offset);
        }
    }

    private static long faultsOfAPass(MemorySegment part) throws IOException {
        long before = minorFaults();
        writeEveryPage(part);
        return minorFaults() - before;
    }

    /** Returns the faults of a first pass over this rank's part and over its peer's. */
    private static List<Long> firstPasses(Communicator comm, boolean prefault) throws IOException {
        try (Window warmUp = Window.allocate(comm, MIB, 1)) {
            for (int round = 0; round < 500; round++) {
                faultsOfAPass(warmUp.local());
            }
        }
        try (Window window =
                Window.allocate(comm, PART_BYTES, 1, WindowOptions.defaults().withPrefault(prefault))) {
            assertThat(window.options().prefault()).isEqualTo(prefault);
            List<Long> faults =
                    List.of(faultsOfAPass(window.local()), faultsOfAPass(window.sharedQuery(1 - comm.rank())));
            window.free();
            return faults;
        }
    }

    /** Returns a field of {@code smaps}, summed over the mappings that overlap the segment. */
    private static long mappedBytes(MemorySegment segment, String field) throws IOException {
        long bytes = 0;
        boolean overlaps = false;
        for (String line : Files.readAllLines(Path.of("/proc/self/smaps"))) {
            String[] words = line.split("[- ]+");
            if (!words[0].endsWith(":")) {
                overlaps = Long.parseUnsignedLong(words[0], 16) < segment.address() + segment.byteSize()
                        && segment.address() < Long.parseUnsignedLong(words[1], 16);
            } else if (overlaps && words[0].equals(field + ":")) {
                bytes += Long.parseLong(words[1]) * 1024;
            }
        }
        return bytes;
    }

    @Test
    void afterPrefaultingNeitherOwnerNorPeerTakesFaults() {
        Suite.runRanks(2, comm -> assertThat(firstPasses(comm, true)).allMatch(faults -> faults < STRAY_FAULTS));
    }

    @Test
    void withoutPrefaultingEachProcessTakesItsOwn() {
        Suite.runRanks(
                2, comm -> assertThat(firstPasses(comm, false)).allMatch(faults -> faults >= PART_BYTES / (2 * MIB)));
    }

    @Test
    void creatingAWindowTouchesNoPartAndStartsEachOnAPage() {
        Suite.runRanks(2, comm -> {
            try (Window window = Window.allocate(comm, 8 * MIB + 1, 1)) {
                for (int rank = 0; rank < comm.size(); rank++) {
                    assertThat(window.sharedQuery(rank).address() % STRIDE).isZero();
                    assertThat(mappedBytes(window.sharedQuery(rank), "Rss")).isLessThan(MIB);
                }
            }
        });
    }

    /** The kernel takes a page from the node of the process that reserves it. */
    @Test
    void eachRankReservesItsOwnPart(@TempDir Path traces) throws Exception {
        assumeTrue(canTrace(), "strace is missing, or may not trace here");
        String job = Suite.newJobName();
        try (Peer small = traced(traces.resolve("small"));
                Peer large = traced(traces.resolve("large"))) {
            Future<?> other = small.submitAction(() -> allocateOnce(job, 0, 16 * MIB));
            large.run(() -> allocateOnce(job, 1, 48 * MIB));
            small.await(other);
        }
        assertThat(reservedBytes(traces.resolve("small"))).isBetween(16 * MIB, 17 * MIB);
        assertThat(reservedBytes(traces.resolve("large"))).isBetween(48 * MIB, 49 * MIB);
    }

    private static boolean canTrace() throws InterruptedException {
        try {
            return new ProcessBuilder("strace", "-o", "/dev/null", "true")
                            .start()
                            .waitFor()
                    == 0;
        } catch (IOException _) {
            return false;
        }
    }

    /** With {@code -D} the JVM is still the process that was started. */
    private static Peer traced(Path trace) {
        return Suite.peer()
                .prefix("strace", "-D", "-f", "-e", "trace=fallocate", "-o", trace.toString())
                .start();
    }

    private static void allocateOnce(String job, int rank, long bytes) {
        try (Communicator comm = Communicator.join(job, rank, 2)) {
            Window.allocate(comm, bytes, 1).free();
        }
    }

    private static long reservedBytes(Path trace) throws IOException {
        return Pattern.compile("fallocate\\(\\d+, (?:0|FALLOC_FL_KEEP_SIZE), \\d+, (\\d+)")
                .matcher(Files.readString(trace))
                .results()
                .mapToLong(call -> Long.parseLong(call.group(1)))
                .sum();
    }

    @Test
    void ranksThatAskTogetherGetTheHugePagesThatOneGetsAlone() {
        assumeTrue(Suite.onRanks(1, comm -> getsHugePages(comm, false)).getFirst(), "the kernel gives no huge pages");

        Suite.runRanks(3, comm -> {
            for (int round = 0; round < 10; round++) {
                assertThat(getsHugePages(comm, round % 2 == 0)).isTrue();
            }
        });
    }

    /** Returns what the window says, having checked it against what the kernel says. */
    private static boolean getsHugePages(Communicator comm, boolean prefault) throws IOException {
        WindowOptions wanted = WindowOptions.defaults().withHugePages(true).withPrefault(prefault);
        try (Window window = Window.allocateShared(comm, 8 * MIB, 1, wanted)) {
            for (int rank = 0; rank < comm.size(); rank++) {
                writeEveryPage(window.sharedQuery(rank));
            }
            boolean claimed = window.options().hugePages();
            assertThat(mappedBytes(window.local(), "ShmemPmdMapped") >= comm.size() * 8 * MIB)
                    .isEqualTo(claimed);
            window.free();
            return claimed;
        }
    }
}
