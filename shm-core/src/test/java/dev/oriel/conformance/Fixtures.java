package dev.oriel.conformance;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** The words that the conformance tests share. */
final class Fixtures {
    /** What each rank does with a window. */
    @FunctionalInterface
    interface WindowBody extends Serializable {
        void run(Communicator comm, Window window) throws Exception;
    }

    private Fixtures() {}

    /** Runs the body on an allocated window of longs. Freeing it afterwards also shows that no epoch is left open. */
    static void inWindow(int ranks, long longsPerRank, WindowBody body) {
        Suite.runRanks(ranks, comm -> {
            Window window = Window.allocate(comm, longsPerRank * Long.BYTES, Long.BYTES);
            body.run(comm, window);
            window.free();
        });
    }

    /** As {@link #inWindow}, with every rank holding all locks. */
    static void inLockAll(int ranks, long longsPerRank, WindowBody body) {
        inWindow(ranks, longsPerRank, (comm, window) -> {
            window.lockAll();
            body.run(comm, window);
            window.unlockAll();
        });
    }

    /** Runs a step on one rank, after all that any rank did before and ahead of all that follows. */
    static void inTurn(Communicator comm, int rank, Runnable step) {
        comm.barrier();
        if (comm.rank() == rank) {
            step.run();
        }
        comm.barrier();
    }

    /** Asserts that the call throws an error of that class, whose message holds all the words. */
    static void refused(ErrorClass kind, ThrowingCallable call, String... words) {
        assertThatThrownBy(call).isInstanceOfSatisfying(RmaException.class, error -> {
            assertThat(error.errorClass()).as(error.toString()).isEqualTo(kind);
            for (String word : words) {
                assertThat(error).hasMessageContaining(word);
            }
        });
    }

    static int next(Communicator comm) {
        return (comm.rank() + 1) % comm.size();
    }

    static int previous(Communicator comm) {
        return (comm.rank() + comm.size() - 1) % comm.size();
    }

    static Group others(Communicator comm) {
        return Group.of(IntStream.range(0, comm.size())
                .filter(rank -> rank != comm.rank())
                .toArray());
    }

    static MemorySegment longs(long... values) {
        return MemorySegment.ofArray(values);
    }

    static MemorySegment ints(int... values) {
        return MemorySegment.ofArray(values);
    }

    static MemorySegment doubles(double... values) {
        return MemorySegment.ofArray(values);
    }

    static MemorySegment filled(int count, long value) {
        long[] values = new long[count];
        Arrays.fill(values, value);
        return longs(values);
    }

    static long[] longsOf(MemorySegment memory) {
        return memory.toArray(JAVA_LONG_UNALIGNED);
    }

    /** Returns the files in the job's folder, at a moment when no rank is making or removing one. */
    static List<Path> jobFiles(Communicator comm) throws IOException {
        comm.barrier();
        Path folder =
                JobFolder.of(JobFolder.defaultBase(), comm.jobName()).jobFile().getParent();
        try (Stream<Path> files = Files.list(folder)) {
            return files.sorted().toList();
        } finally {
            comm.barrier();
        }
    }
}
