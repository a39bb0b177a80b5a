package dev.oriel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.testing.Suite;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RandomProgramTest {
    private static final int PROGRAMS = Integer.getInteger("random.programs", 40);
    private static final long FIRST_SEED = Long.getLong("random.seed", 0);
    private static final int PROGRAMS_PER_JOB = 100;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 5})
    void raceFreeProgramsGiveWhatASequentialModelDoes(int size) {
        long end = FIRST_SEED + PROGRAMS;
        for (long next = FIRST_SEED; next < end; next += PROGRAMS_PER_JOB) {
            long first = next;
            List<Integer> steps = Suite.onRanks(
                    size,
                    comm -> LongStream.range(first, Math.min(first + PROGRAMS_PER_JOB, end))
                            .mapToInt(seed -> new RandomProgram(seed, comm).run())
                            .sum());
            assertThat(steps).as("all ranks ran the same programs").containsOnly(steps.getFirst());
            assertThat(steps.getFirst()).isPositive();
        }
    }
}
