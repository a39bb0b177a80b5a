package dev.oriel.failure;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.Op;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test runs its ranks in one JVM, which has a private 64 MiB file system. */
class SpaceTest extends Scene {
    private static final long MIB = 1 << 20;

    @TempDir
    private Path mountPoint;

    private Peer confined() throws IOException, InterruptedException {
        return own(Suite.peerOnOwnFileSystem(mountPoint, "-t tmpfs -o size=64m").start());
    }

    private static void onTwoRanks(Consumer<Communicator> body) throws Exception {
        List<Future<?>> ranks = new ArrayList<>();
        for (int rank : new int[] {0, 1}) {
            ranks.add(begin(() -> {
                try (Communicator comm = Communicator.join("job", rank, 2)) {
                    body.accept(comm);
                }
            }));
        }
        for (Future<?> rank : ranks) {
            rank.get();
        }
    }

    private static Path fill() {
        Path ballast = JobFolder.defaultBase().resolve("ballast");
        assertThatThrownBy(() -> Files.write(ballast, new byte[(int) (65 * MIB)]))
                .isInstanceOf(IOException.class);
        return ballast;
    }

    @Test
    void aWindowThatDoesNotFitFailsOnAllRanksAndLeavesNothing() throws Exception {
        Peer peer = confined();
        peer.run(() -> {
            Path base = JobFolder.defaultBase();
            String[] words = {base.toString(), "bytes are free", "--shm-size"};
            onTwoRanks(comm -> {
                assertRefused(() -> Window.allocate(comm, 48 * MIB, 1), ErrorClass.NO_MEM, 48 * MIB + " bytes");
                assertRefused(() -> Window.allocateShared(comm, comm.rank() * 65 * MIB, 1), ErrorClass.NO_MEM, words);
                assertRefused(() -> Window.open(comm, "large", 48 * MIB, 1), ErrorClass.NO_MEM, words);
                comm.barrier();
                assertThat(JobFolder.of(base, "job").files("")).hasSize(1);
                Window.allocate(comm, 30 * MIB, 1).free();
            });
            assertThat(base).isEmptyDirectory();

            Path ballast = fill();
            assertRefused(() -> Communicator.join("job", 0, 2), ErrorClass.NO_MEM, words);
            assertThat(base.toFile().list())
                    .containsExactly(ballast.getFileName().toString());
        });
    }

    @Test
    void whatWasCreatedWorksWhenTheSpaceRunsOutAndWhatWasNotFailsOnAll() throws Exception {
        confined()
                .run(() -> onTwoRanks(comm -> {
                    MemorySegment block = comm.allocator().allocate(MIB, 8);
                    List<Window> windows = List.of(
                            Window.allocate(comm, (comm.rank() + 1) * MIB, 1),
                            Window.allocateShared(comm, MIB + 8, 1),
                            Window.create(comm, block, 1),
                            Window.create(comm, MemorySegment.ofArray(new long[(int) MIB / 8]), 1),
                            Window.open(comm, "named", MIB, 1));
                    comm.barrier();
                    if (comm.rank() == 0) {
                        fill();
                    }
                    comm.barrier();
                    windows.forEach(window -> useEverything(window, 1 - comm.rank()));
                    MemorySegment buffer = MemorySegment.ofArray(new long[4096]).fill((byte) comm.rank());
                    comm.allReduce(buffer, buffer, Datatype.LONG, Op.BOR);
                    assertThat(buffer.getAtIndex(JAVA_LONG, 4095)).isEqualTo(0x0101_0101_0101_0101L);
                    assertRefused(comm::duplicate, ErrorClass.NO_MEM, "--shm-size");
                    assertThatThrownBy(comm::shrink)
                            .isExactlyInstanceOf(RmaException.class)
                            .hasMessageContaining(comm.rank() == 0 ? "--shm-size" : "rank 0 could not create");
                    assertThat(JobFolder.of(JobFolder.defaultBase(), "job").files(JobFolder.MEETING))
                            .isEmpty();
                    comm.barrier();
                    windows.forEach(Window::close);
                    comm.allocator().free(block);
                }));
    }

    private static void useEverything(Window window, int peer) {
        MemorySegment all =
                MemorySegment.ofArray(new long[(int) window.byteSize(peer) / 8]).fill((byte) 1);
        window.fence();
        window.put(peer, 0, all);
        window.fence();
        window.post(Group.of(peer));
        window.start(Group.of(peer));
        window.accumulate(peer, 0, all, Datatype.LONG, Op.SUM);
        window.complete();
        window.await();
        assertThat(read(window, peer, all.byteSize() - 8)).isEqualTo(0x0202_0202_0202_0202L);
    }
}
