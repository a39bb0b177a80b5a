package dev.oriel.conformance;

import static dev.oriel.conformance.Fixtures.filled;
import static dev.oriel.conformance.Fixtures.inLockAll;
import static dev.oriel.conformance.Fixtures.inWindow;
import static dev.oriel.conformance.Fixtures.longs;
import static dev.oriel.conformance.Fixtures.longsOf;
import static dev.oriel.conformance.Fixtures.next;
import static dev.oriel.conformance.Fixtures.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Comparison;
import dev.oriel.ErrorClass;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.junit.RankTest;
import dev.oriel.testing.Suite;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SignalTest {
    @Test
    void whoeverSeesTheSignalSeesTheData() {
        inWindow(2, 65, (comm, window) -> {
            for (int round = 1; round <= 2000; round++) {
                if (round % 2 == comm.rank()) {
                    window.putWithSignal(next(comm), 1, filled(64, round), 0, round, Op.REPLACE);
                } else {
                    assertThat(window.awaitSignal(comm.rank(), 0, Comparison.GE, round, next(comm)))
                            .isEqualTo(round);
                    assertThat(window.local().mismatch(filled(65, round))).isEqualTo(-1);
                }
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void signalsFromAllRanksAddUpInEveryKindOfWindow(Exposure.Kind kind) {
        Suite.runRanks(4, comm -> {
            Exposure exposure = Exposure.of(comm, kind, 40);
            Window window = exposure.window();
            long word = exposure.disp(0, 32);
            window.putWithSignal(0, exposure.disp(0, 8L * comm.rank()), longs(-1, comm.rank()), 8, 8, word, 1, Op.SUM);
            assertThat(window.awaitSignal(0, word, Comparison.EQ, 4, Window.ANY_SOURCE))
                    .isEqualTo(4);
            if (comm.rank() == 0) {
                window.sync();
                assertThat(longsOf(exposure.memory())).containsExactly(0, 1, 2, 3, 4);
            }
            exposure.free();
        });
    }

    @ParameterizedTest
    @CsvSource({"EQ, -5, 5", "NE, 5, -5", "GT, -6, -5", "GE, -5, 0", "LT, 0, -5", "LE, -5, -6"})
    void aWaitEndsOnItsComparisonOrAfterItsTime(Comparison comparison, long met, long unmet) {
        inWindow(1, 1, (comm, window) -> {
            Duration time = Duration.ofMillis(10);
            window.signal(0, 0, -5, Op.REPLACE);
            assertThat(window.awaitSignal(0, 0, comparison, met, 0, Duration.ZERO))
                    .isEqualTo(-5);
            long start = System.nanoTime();
            refused(ErrorClass.TIMEOUT, () -> window.awaitSignal(0, 0, comparison, unmet, 0, time), "10 ms", "-5");
            assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(time.toNanos());
        });
    }

    @RankTest(ranks = 2)
    void aSourceThatHasGoneEndsTheWaitUnlessItSignalledFirst(Communicator comm) {
        Window window = Window.allocate(comm, 8, 8);
        if (comm.rank() == 1) {
            window.signal(0, 0, 1, Op.SUM);
            return;
        }
        refused(ErrorClass.PROC_FAILED, () -> window.awaitSignal(0, 0, Comparison.EQ, 2, 1), "rank 1");
        assertThat(window.awaitSignal(0, 0, Comparison.EQ, 1, 1)).isEqualTo(1);
    }

    @Test
    void aSeqlockNeverYieldsATornRecord() {
        long last = 100_000;
        inLockAll(2, 3, (comm, window) -> {
            for (long version = 2; comm.rank() == 0 && version <= last; version += 2) {
                window.putLongRelease(0, 0, version - 1);
                window.putLongRelease(0, 1, version);
                window.putLongRelease(0, 2, -version);
                window.putLongRelease(0, 0, version);
            }
            for (long version = 0; version < last; ) {
                version = window.getLongAcquire(0, 0);
                long first = window.getLongAcquire(0, 1);
                long second = window.getLongAcquire(0, 2);
                if (version % 2 == 0 && window.getLongAcquire(0, 0) == version) {
                    assertThat(new long[] {first, second}).isEqualTo(new long[] {version, -version});
                }
            }
        });
    }
}
