package dev.oriel.failure;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.ErrorClass;
import dev.oriel.JobOptions;
import dev.oriel.Op;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.SharedAllocator;
import dev.oriel.WaitPolicy;
import dev.oriel.internal.alloc.Heap;
import dev.oriel.internal.alloc.Staging;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.WaitKind;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Three ranks take turns in a long all-reduce, each running until it has to wait. Something happens to rank 0 in one of
 * its waits. The others must then agree: both have the right sums, or both fail.
 */
class PipelineFailureTest extends Scene {
    private static final int RANKS = 3;
    private static final int LONGS = 60_000;
    /** More than the call has, so that the last cases strike after it. */
    private static final int MOST_WAITS = 20;

    private static final String FULL_HEAP = "a pretended full heap";

    private final Semaphore[] turns = {new Semaphore(1), new Semaphore(0), new Semaphore(0)};
    private final List<Communicator> ranks = new ArrayList<>();
    private final List<MemorySegment> buffers = new ArrayList<>();
    private Runnable mishap = () -> {};
    private IntConsumer beforePause = _ -> {};
    private int waitsLeft;
    private volatile boolean takingTurns = true;

    static IntStream waits() {
        return IntStream.rangeClosed(1, MOST_WAITS);
    }

    @ParameterizedTest
    @MethodSource("waits")
    void aRankThatLeavesIsBlamedByBothOrByNeither(int waits) throws Exception {
        List<Throwable> errors = strike(waits, (comm, _) -> comm.close());
        assertThat(errors.get(1) == null).isEqualTo(errors.get(2) == null);
        for (Throwable error : errors.subList(1, RANKS)) {
            if (error != null) {
                assertThat(error)
                        .isInstanceOfSatisfying(
                                RankFailedException.class,
                                e -> assertThat(e.ranks().toArray()).containsExactly(0));
            }
        }
    }

    @ParameterizedTest
    @MethodSource("waits")
    void aBufferThatIsClosedFailsTheCallOnAllOrOnNone(int waits) throws Exception {
        List<Throwable> errors = strike(waits, (_, allocator) -> allocator.close());
        for (Throwable error : errors) {
            assertThat(error == null ? null : ((RmaException) error).errorClass())
                    .isEqualTo(errors.getFirst() == null ? null : ErrorClass.BUFFER);
        }
        assertInStep();
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 4})
    void anErrorWhileDataMovesFailsTheCallOnAll(int waits) throws Exception {
        List<Throwable> errors = strike(waits, (_, _) -> {
            throw new OutOfMemoryError(FULL_HEAP);
        });
        assertThat(errors.getFirst()).hasMessage(FULL_HEAP);
        for (Throwable error : errors.subList(1, RANKS)) {
            assertThat(error).hasMessageContaining("On rank 0");
            assertThat(((RmaException) error).errorClass()).isEqualTo(ErrorClass.NO_MEM);
        }
        assertInStep();
    }

    /** The arrival stands, so another call would be given the results of this one. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCallThatAnErrorEndsInItsFirstRoundHasToBeRepeated(boolean isLong) throws Exception {
        takingTurns = false;
        for (int rank = 0; rank < RANKS; rank++) {
            ranks.add(enter(rank));
        }
        MemorySegment ones = MemorySegment.ofArray(new long[isLong ? LONGS : 1]).fill((byte) 1);
        IntFunction<Future<?>> call = rank -> begin(() -> ranks.get(rank).broadcast(0, ones));
        beforePause = _ -> {
            throw new OutOfMemoryError(FULL_HEAP);
        };
        assertThat(catchThrowable(() -> ranks.getFirst().broadcast(0, ones))).hasMessage(FULL_HEAP);
        assertRefused(() -> ranks.getFirst().allReduceLong(1, Op.SUM), ErrorClass.NOT_SAME, "repeat");

        beforePause = _ -> {};
        for (Future<?> each : List.of(call.apply(0), call.apply(1), call.apply(2))) {
            each.get();
        }
        assertInStep();
    }

    private void assertInStep() throws Exception {
        List<Future<Long>> sums = ranks.stream()
                .map(comm -> supply(() -> comm.allReduceLong(1, Op.SUM)))
                .toList();
        for (Future<Long> sum : sums) {
            assertThat(sum.get()).isEqualTo(RANKS);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 6, 9})
    void anInterruptAfterTheFirstRoundIsLeftForAfterwards(int waits) throws Exception {
        assertThat(strike(waits, (_, _) -> Thread.currentThread().interrupt())).containsOnlyNulls();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKillInAStreamOfCallsIsBlamedAndNeverGivesWrongSums(boolean shareable) throws Exception {
        String name = job;
        Peer victim = own(Suite.startPeer());
        Future<?> _ = victim.submitAction(() -> reduceForEver(name, 0, shareable, new Semaphore(0)));
        Semaphore calls = new Semaphore(0);
        List<Future<?>> survivors = List.of(
                begin(() -> reduceForEver(name, 1, shareable, calls)),
                begin(() -> reduceForEver(name, 2, shareable, calls)));
        calls.acquire(20);
        victim.kill();
        for (Future<?> survivor : survivors) {
            assertBlames(survivor::get, 0, "died");
        }
    }

    /** The root stops waiting because rank 0 has left. But that had arrived in the last round, which so passes. */
    @Test
    void aBufferThatIsClosedFailsTheCallEvenIfAPeerLeavesAtItsEnd() throws Exception {
        takingTurns = false;
        List<Future<Communicator>> copies = IntStream.range(0, RANKS)
                .mapToObj(rank -> supply(enter(rank)::duplicate))
                .toList();
        for (Future<Communicator> copy : copies) {
            ranks.add(copy.get());
        }
        SharedAllocator allocator = ranks.get(1).allocator();
        MemorySegment ones = allocator.allocate(JAVA_LONG, LONGS).fill((byte) 1);
        int[] rootsWaits = {0};
        beforePause = rank -> {
            if (rank == 1 && ++rootsWaits[0] == 2) { // nobody has read the buffer yet
                allocator.close();
            }
        };
        mishap = ranks.getFirst()::close;
        waitsLeft = 3;
        takingTurns = true;

        List<Throwable> errors = takeTurns(
                rank -> ranks.get(rank).broadcast(1, rank == 1 ? ones : MemorySegment.ofArray(new long[LONGS])));
        for (Throwable error : errors.subList(1, RANKS)) {
            assertThat(error)
                    .isInstanceOfSatisfying(
                            RmaException.class, e -> assertThat(e.errorClass()).isEqualTo(ErrorClass.BUFFER));
        }
    }

    /** Rank 0's wait policy throws while data moves, and again in the last round. It then calls once more. */
    @Test
    void aRankThatGivesUpAndCallsAgainLeavesNobodyWaiting() throws Exception {
        for (int rank = 0; rank < RANKS; rank++) {
            ranks.add(enter(rank));
        }
        int[] waits = {0};
        beforePause = rank -> {
            if (rank == 0 && ++waits[0] >= 3) {
                throw new RmaException(ErrorClass.TIMEOUT, "Out of patience");
            }
        };
        List<Throwable> errors = takeTurns(rank -> {
            Runnable call = () -> ranks.get(rank).allReduce(new long[LONGS], 0, LONGS, Op.SUM);
            if (rank == 0) {
                assertThat(catchThrowable(call::run)).hasMessageContaining("Out of patience");
            }
            call.run();
        });
        for (Throwable error : errors.subList(1, RANKS)) {
            assertThat(error).hasMessageContaining("On rank 0: Out of patience");
        }
    }

    /** A second call would change the lengths and addresses that the first works with. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCallIsRefusedWhileAnotherThreadIsInOne(boolean isLong) throws Exception {
        for (int rank = 0; rank < RANKS; rank++) {
            ranks.add(own(Communicator.open(job, rank, RANKS)));
        }
        IntFunction<Future<?>> call = rank -> begin(() -> {
            if (isLong) {
                MemorySegment values = ranks.get(rank).allocator().allocate(JAVA_LONG, LONGS);
                reduceAndCheck(ranks.get(rank), values, values);
            } else {
                ranks.get(rank).barrier();
            }
        });
        Future<?> first = call.apply(0);
        awaitBlocked(0, WaitKind.COLLECTIVE);

        Communicator comm = ranks.getFirst();
        long[] more = new long[10 * LONGS];
        assertRefused(() -> comm.allReduce(more, 0, more.length, Op.SUM), ErrorClass.NOT_SAME, "under way");
        assertRefused(() -> comm.broadcast(1, MemorySegment.ofArray(more)), ErrorClass.NOT_SAME, "under way");
        assertRefused(comm::barrier, ErrorClass.NOT_SAME, "under way");
        assertRefused(() -> comm.restore(Duration.ZERO), ErrorClass.NOT_SAME, "under way");
        assertRefused(comm::shrink, ErrorClass.NOT_SAME, "under way");

        for (Future<?> each : List.of(first, call.apply(1), call.apply(2))) {
            each.get();
        }
        assertInStep();
    }

    @Test
    void anOutboxThatIsTakenAsItsRankLeavesIsRefusedAsClosed(@TempDir Path directory) throws Exception {
        for (int attempt = 0; attempt < 50; attempt++) {
            Lifetime lifetime = Lifetime.root(ErrorClass.COMM, "communicator");
            Heap heap = new Heap(directory.resolve("heap"), lifetime);
            Semaphore taken = new Semaphore(0);
            Future<?> taking = begin(() -> {
                for (int i = 0; i < 100; i++) {
                    Staging _ = new Staging(heap, Memory.PAGE_BYTES, lifetime);
                    taken.release();
                }
            });
            taken.acquire();
            heap.close();
            if (catchThrowable(taking::get) != null) {
                assertRefused(taking::get, ErrorClass.COMM, "closed");
            }
            lifetime.close();
        }
    }

    private static void reduceForEver(String job, int rank, boolean shareable, Semaphore calls) {
        try (Communicator comm = Communicator.join(job, rank, RANKS)) {
            MemorySegment values =
                    shareable ? comm.allocator().allocate(JAVA_LONG, LONGS) : MemorySegment.ofArray(new long[LONGS]);
            while (true) {
                reduceAndCheck(comm, values, values);
                calls.release();
            }
        }
    }

    private static void reduceAndCheck(Communicator comm, MemorySegment send, MemorySegment receive) {
        for (int i = 0; i < LONGS; i++) {
            send.setAtIndex(JAVA_LONG, i, i + 1);
        }
        comm.allReduce(send, receive, Datatype.LONG, Op.SUM);
        assertThat(IntStream.range(0, LONGS).filter(i -> receive.getAtIndex(JAVA_LONG, i) != RANKS * (i + 1L)))
                .isEmpty();
    }

    /** Returns what each rank's call has thrown, or null. */
    private List<Throwable> strike(int waits, BiConsumer<Communicator, SharedAllocator> what) throws Exception {
        for (int rank = 0; rank < RANKS; rank++) {
            ranks.add(enter(rank));
            buffers.add(
                    rank < 2
                            ? ranks.get(rank).allocator().allocate(JAVA_LONG, LONGS)
                            : MemorySegment.ofArray(new long[LONGS]));
        }
        SharedAllocator allocator = ranks.getFirst().allocator();
        mishap = () -> what.accept(ranks.getFirst(), allocator);
        waitsLeft = waits;
        return takeTurns(
                rank -> reduceAndCheck(ranks.get(rank), buffers.get(rank), MemorySegment.ofArray(new long[LONGS])));
    }

    private Communicator enter(int rank) {
        JobOptions options = JobOptions.defaults().withWaitPolicy(WaitPolicy.polling(_ -> pause(rank)));
        return own(Communicator.open(job, rank, RANKS, options));
    }

    private List<Throwable> takeTurns(IntConsumer action) throws Exception {
        List<Future<Throwable>> calls = IntStream.range(0, RANKS)
                .mapToObj(rank -> supply(() -> call(rank, action)))
                .toList();
        List<Throwable> errors = new ArrayList<>();
        for (Future<Throwable> call : calls) {
            errors.add(call.get());
        }
        assertThat(errors)
                .filteredOn(error -> error != null && !FULL_HEAP.equals(error.getMessage()))
                .allMatch(RmaException.class::isInstance, "are Oriel's own");
        return errors;
    }

    private Throwable call(int rank, IntConsumer action) {
        turns[rank].acquireUninterruptibly();
        Throwable error = catchThrowable(() -> action.accept(rank));
        runFreely();
        return error;
    }

    private void pause(int rank) {
        beforePause.accept(rank);
        if (!takingTurns) {
            Thread.yield();
        } else if (rank == 0 && --waitsLeft == 0) {
            mishap.run();
            runFreely();
        } else {
            turns[(rank + 1) % RANKS].release();
            turns[rank].acquireUninterruptibly();
        }
    }

    private void runFreely() {
        takingTurns = false;
        for (Semaphore turn : turns) {
            turn.release(RANKS);
        }
    }
}
