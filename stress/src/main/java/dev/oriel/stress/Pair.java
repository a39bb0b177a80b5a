package dev.oriel.stress;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.oriel.Communicator;
import dev.oriel.JobOptions;
import dev.oriel.WaitPolicy;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** Both ranks of a job, and a window in which trials take turns. Displacements count longs. */
final class Pair {
    /** A trial has this many longs at each rank. */
    private static final int SLOT_WORDS = 8;
    /** More than twice the 10,240 trials that jcstress keeps at a time. */
    static final int SLOTS = 1 << 15;

    final Window first;
    final Window second;

    private final MemorySegment[] parts;
    private final AtomicInteger trials = new AtomicInteger();

    Pair() {
        this(WaitPolicy.ADAPTIVE);
    }

    Pair(WaitPolicy policy) {
        CompletableFuture<Window> other = CompletableFuture.supplyAsync(() -> join(1, policy));
        first = join(0, policy);
        second = other.join();
        parts = new MemorySegment[] {first.local(), second.local()};
    }

    private static Window join(int rank, WaitPolicy policy) {
        String job = "stress-" + ProcessHandle.current().pid();
        Communicator comm =
                Communicator.join(job, rank, 2, JobOptions.defaults().withWaitPolicy(policy));
        return Window.allocateShared(comm, (long) SLOTS * SLOT_WORDS * Long.BYTES, Long.BYTES);
    }

    /** Opens an epoch that lasts as long as the case. */
    Pair lockAll() {
        first.lockAll();
        second.lockAll();
        return this;
    }

    /** Returns the displacement of a slot that is zero at both ranks. */
    long nextSlot() {
        long slot = (long) (trials.getAndIncrement() & (SLOTS - 1)) * SLOT_WORDS;
        for (MemorySegment part : parts) {
            part.asSlice(slot * Long.BYTES, SLOT_WORDS * Long.BYTES).fill((byte) 0);
        }
        return slot;
    }

    /** A plain load. */
    long load(int rank, long disp) {
        return parts[rank].getAtIndex(JAVA_LONG, disp);
    }

    /** A plain store. */
    void store(int rank, long disp, long value) {
        parts[rank].setAtIndex(JAVA_LONG, disp, value);
    }

    long address(int rank, long disp) {
        return parts[rank].address() + disp * Long.BYTES;
    }
}
