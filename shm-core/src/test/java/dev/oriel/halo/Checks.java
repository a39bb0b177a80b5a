package dev.oriel.halo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.sun.management.ThreadMXBean;
import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.ErrorHandler;
import dev.oriel.RmaException;
import dev.oriel.array.Shape;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** What the tests of this package share. */
final class Checks {
    private Checks() {}

    static RmaException assertRefused(ErrorClass errorClass, String words, ThrowingCallable call) {
        RmaException error = assertThatExceptionOfType(RmaException.class)
                .isThrownBy(call)
                .withMessageContaining(words)
                .actual();
        assertThat(error.errorClass()).as(error.getMessage()).isEqualTo(errorClass);
        return error;
    }

    /** Also checks that the communicator's handler meets the error exactly once. */
    static void assertRefused(Communicator comm, ErrorClass errorClass, String words, ThrowingCallable call) {
        List<RmaException> handled = new ArrayList<>();
        ErrorHandler before = comm.errorHandler();
        comm.setErrorHandler((_, _, error) -> handled.add(error));
        RmaException error = assertRefused(errorClass, words, call);
        comm.setErrorHandler(before);
        assertThat(handled).containsExactly(error);
    }

    static void assertAllocatesNothingOnceWarm(Runnable step) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long least = Long.MAX_VALUE;
        for (int batch = 0; batch < 10; batch++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < 200; i++) {
                step.run();
            }
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }
        assertThat(least).isZero();
    }

    /** Returns the indices of all cells, in row-major order. */
    static List<long[]> cellsOf(Shape shape) {
        List<long[]> cells = new ArrayList<>();
        for (long n = 0; n < shape.size(); n++) {
            long[] cell = new long[shape.dimensions()];
            long rest = n;
            for (int d = cell.length - 1; d >= 0; d--) {
                cell[d] = shape.lower(d) + rest % shape.extent(d);
                rest /= shape.extent(d);
            }
            cells.add(cell);
        }
        return cells;
    }

    /** Returns in how many dimensions a cell lies outside a box. */
    static long outside(Shape box, long[] cell) {
        return IntStream.range(0, cell.length)
                .filter(d -> cell[d] < box.lower(d) || cell[d] > box.upper(d))
                .count();
    }
}
