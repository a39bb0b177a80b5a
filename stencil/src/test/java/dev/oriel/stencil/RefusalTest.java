package dev.oriel.stencil;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RefusalTest {
    private static final Shape SHAPE = Shape.of(6, 40);
    private static final Shape CELLS = box(1, 1, 4, 38);

    private final Stencil relax = Formulas.fivePoint();
    private final ShapedArray in = field(JAVA_DOUBLE, SHAPE);
    private final ShapedArray out = field(JAVA_DOUBLE, SHAPE);

    RefusalTest() {
        in.memory().fill((byte) 0x40);
    }

    @AfterEach
    void nothingWasWritten() {
        assertThat(out.memory().toArray(JAVA_DOUBLE)).containsOnly(0);
    }

    @Test
    void aTotalThatIsDeclaredTooLateHasNoValue() {
        Stencil.Builder builder = Stencil.builder();
        Expr cell = builder.field().at(0, 0);
        Total early = builder.max(cell);
        Stencil stencil = builder.build();
        Total late = builder.sum(cell);
        stencil.apply(CELLS, in);
        assertThat(early.get()).isEqualTo(in.getDouble(1, 1));
        assertThatThrownBy(late::get).hasMessageContaining("before calling build()");
    }

    @Test
    void aReadPastAFieldIsRefused() {
        for (Shape cells : new Shape[] {
            box(0, 1, 4, 38), box(1, 0, 4, 38), box(1, 1, 5, 38), box(1, 1, 4, 39), box(1L << 62, 1, 1L << 62, 1)
        }) {
            assertRefused(() -> relax.apply(cells, in, out), ErrorClass.RMA_RANGE, "do not fit");
        }
    }

    @Test
    void anEmptyBoxWritesNothing() {
        relax.apply(Shape.of(0, 40), in, out);
        assertThat(out.getDouble(1, 1)).isZero();
    }

    @Test
    void fieldsOfAnotherNumberShapeOrTypeAreRefused() {
        assertRefused(() -> relax.apply(CELLS, out), ErrorClass.ARG, "has 2 fields");
        assertRefused(() -> relax.apply(Shape.of(4), in, out), ErrorClass.ARG, "dimensions");
        assertRefused(() -> relax.apply(CELLS, field(JAVA_DOUBLE, Shape.of(40, 6)), out), ErrorClass.ARG, "bounds");
        assertRefused(() -> relax.apply(CELLS, field(JAVA_FLOAT, SHAPE), out), ErrorClass.TYPE, "all float");
        assertRefused(() -> relax.apply(CELLS, field(JAVA_LONG, SHAPE), out), ErrorClass.TYPE, "all double");
    }

    @Test
    void unusableMemoryIsRefused() {
        assertRefused(() -> relax.apply(CELLS, in, over(out.memory().asReadOnly())), ErrorClass.BUFFER, "read-only");
        ShapedArray confined;
        try (Arena arena = Arena.ofConfined()) {
            confined = ShapedArray.allocate(arena, JAVA_DOUBLE, SHAPE);
            CompletableFuture.runAsync(
                            () -> assertRefused(
                                    () -> relax.apply(CELLS, confined, out), ErrorClass.BUFFER, "another thread"),
                            task -> new Thread(task).start())
                    .join();
        }
        assertRefused(() -> relax.apply(CELLS, confined, out), ErrorClass.BUFFER, "closed");
    }

    @Test
    void anOutputThatOverlapsAnInputReadElsewhereIsRefused() {
        assertRefused(() -> relax.apply(CELLS, out, out), ErrorClass.BUFFER, "overlaps");
        MemorySegment array = MemorySegment.ofArray(new double[(int) SHAPE.size() + 1]);
        assertRefused(
                () -> relax.apply(CELLS, over(array), over(array.asSlice(Double.BYTES))),
                ErrorClass.BUFFER,
                "overlaps");
    }

    @Test
    void aFormulaThatMakesNoSenseIsRefused() {
        Stencil.Builder b = Stencil.builder();
        Field u = b.field();
        assertRefused(b::build, ErrorClass.ARG, "something to set");
        assertRefused(() -> b.set(Stencil.builder().field(), u.at(0)), ErrorClass.ARG, "another builder");
        b.set(u, u.at(1));
        assertRefused(() -> b.set(u, u.at(0)), ErrorClass.ARG, "twice");
        assertRefused(b::build, ErrorClass.ARG, "another cell");
        b.sum(u.at(0, 0));
        assertRefused(b::build, ErrorClass.ARG, "offsets");
    }

    @Test
    void aCoordinateThatTheFieldsLackIsRefused() {
        Stencil.Builder b = Stencil.builder();
        b.sum(b.field().at(0).add(Expr.coordinate(2)));
        assertRefused(b::build, ErrorClass.ARG, "coordinate 2");
    }

    @Test
    void aFormulaPastTheLimitIsRefused() {
        Stencil.Builder b = Stencil.builder();
        Expr sum = b.field().at(0);
        for (int i = 0; i < 100_000; i++) {
            sum = sum.add(1);
        }
        b.sum(sum);
        assertRefused(b::build, ErrorClass.SIZE, "4096");
    }

    private static Shape box(long top, long left, long bottom, long right) {
        return Shape.between(new long[] {top, left}, new long[] {bottom, right});
    }

    private static ShapedArray field(ValueLayout element, Shape shape) {
        return ShapedArray.allocate(Arena.ofAuto(), element, shape);
    }

    private static ShapedArray over(MemorySegment memory) {
        return ShapedArray.of(memory, JAVA_DOUBLE, SHAPE);
    }

    private static void assertRefused(ThrowingCallable call, ErrorClass errorClass, String words) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        RmaException.class, e -> assertThat(e.errorClass()).isEqualTo(errorClass))
                .hasMessageContaining(words);
    }
}
