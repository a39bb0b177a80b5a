package dev.oriel.stencil;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.lang.foreign.Arena;
import org.junit.jupiter.api.Test;

class RandomFormulaTest {
    private static final int CASES = Integer.getInteger("stencil.cases", 200);

    @Test
    void plainAndVectorLoopsGiveTheBitsOfScalarJava() {
        int cases = CASES;
        try (Peer jvm =
                Suite.peer().jvmOptions("--add-modules=jdk.incubator.vector").start()) {
            assertThat(jvm.call(() -> checkCases(cases))).isGreaterThan(cases / 2);
        }
    }

    @Test
    void theResultsAreTheSameWithoutTheVectorApi() {
        assertThat(VectorApi.IS_PRESENT).isFalse();
        assertThat(checkCases(CASES / 4)).isZero();
    }

    /** Returns how many of the cases ran as vector loops too. */
    private static int checkCases(int cases) {
        int vectorised = 0;
        for (int seed = 0; seed < cases; seed++) {
            try (Arena arena = seed % 2 == 0 ? Arena.ofConfined() : Arena.ofShared()) {
                RandomCase random = new RandomCase(seed, arena);
                random.check();
                random.stencil.kernels().all().forEach(VectorKernel::skipTraining);
                vectorised += random.stencil.kernels().all().size();
                random.check();
            }
        }
        return vectorised;
    }
}
