package dev.oriel.stencil;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.oriel.RmaException;
import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What holds once C2 has compiled the vector loops. A stencil that never gets there runs into the peer's deadline. */
class CompiledStencilTest {
    private static final Shape SHAPE = Shape.of(18, 66);
    private static final Shape CELLS = Shape.between(new long[] {1, 1}, new long[] {16, 64});

    private final Peer jvm = Suite.peer()
            .jvmOptions("--add-modules=jdk.incubator.vector", "-XX:TieredStopAtLevel=4", "-Xbatch")
            .start();

    @AfterEach
    void end() {
        jvm.close();
    }

    @Test
    void warmCallsAllocateNothingWhateverRanBefore() {
        jvm.run(() -> {
            ShapedArray[] arrays = Stream.generate(() -> MemorySegment.ofArray(new double[(int) SHAPE.size()]))
                    .limit(2)
                    .map(memory -> ShapedArray.of(memory, JAVA_DOUBLE, SHAPE))
                    .toArray(ShapedArray[]::new);
            assertThat(bytesAllocatedWhenWarm(Formulas.fivePoint(), arrays)).isZero();
            assertThat(bytesAllocatedWhenWarm(Formulas.fivePoint(), fields(Arena.ofAuto(), 2)))
                    .isZero();
        });
    }

    @Test
    void aLargeFormulaAllocatesNothingEither() {
        jvm.run(() -> assertThat(
                        bytesAllocatedWhenWarm(Formulas.lattice(), fields(Arena.ofAuto(), Formulas.LATTICE_FIELDS)))
                .isZero());
    }

    @Test
    void threadsThatShareAStencilAllocateNothing() {
        jvm.run(() -> {
            Stencil relax = Formulas.fivePoint();
            AtomicBoolean measured = new AtomicBoolean();
            CompletableFuture<Void> other = CompletableFuture.runAsync(() -> {
                ShapedArray[] fields = fields(Arena.ofAuto(), 2);
                while (!measured.get()) {
                    relax.apply(CELLS, fields);
                }
            });
            long bytes = bytesAllocatedWhenWarm(relax, fields(Arena.ofAuto(), 2));
            measured.set(true);
            other.join();
            assertThat(bytes).isZero();
        });
    }

    @Test
    void closingTheMemoryDuringACallThrows() {
        jvm.run(() -> {
            Stencil relax = Formulas.fivePoint();
            try (Arena shared = Arena.ofShared()) {
                warmUp(relax, fields(shared, 2));
            }
            for (int round = 0; round < 20; round++) {
                closeUnder(relax);
            }
        });
    }

    /** The fields are so large that closing unmaps them, and a late access would crash. */
    private static void closeUnder(Stencil relax) {
        Arena arena = Arena.ofShared();
        Shape tall = Shape.of(70_000, 66);
        Shape cells = Shape.between(new long[] {1, 1}, new long[] {4000, 64});
        ShapedArray in = ShapedArray.allocate(arena, JAVA_DOUBLE, tall);
        ShapedArray out = ShapedArray.allocate(arena, JAVA_DOUBLE, tall);
        Semaphore calls = new Semaphore(0);
        CompletableFuture<Void> applying = CompletableFuture.runAsync(() -> {
            while (true) {
                relax.apply(cells, in, out);
                calls.release();
            }
        });
        calls.acquireUninterruptibly(2);
        arena.close();
        assertThatThrownBy(applying::join)
                .cause()
                .isInstanceOf(RmaException.class)
                .hasMessageContaining("closed");
    }

    private static ShapedArray[] fields(Arena arena, int count) {
        return Stream.generate(() -> ShapedArray.allocate(arena, JAVA_DOUBLE, SHAPE))
                .limit(count)
                .toArray(ShapedArray[]::new);
    }

    private static void warmUp(Stencil stencil, ShapedArray[] fields) {
        do {
            stencil.apply(CELLS, fields);
        } while (!stencil.kernels().all().getFirst().isReady());
    }

    private static long bytesAllocatedWhenWarm(Stencil stencil, ShapedArray[] fields) {
        warmUp(stencil, fields);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long least = Long.MAX_VALUE;
        for (int round = 0; round < 50 && least > 0; round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int call = 0; call < 1000; call++) {
                if (fields.length == 2) {
                    stencil.apply(CELLS, fields[0], fields[1]);
                } else {
                    stencil.apply(CELLS, fields);
                }
            }
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }
        return least;
    }
}
