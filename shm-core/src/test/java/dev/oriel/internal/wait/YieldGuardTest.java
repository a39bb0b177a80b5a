package dev.oriel.internal.wait;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class YieldGuardTest {
    private static final long MS = 1_000_000;

    @ParameterizedTest
    @ValueSource(longs = {0, -50 * MS, Long.MAX_VALUE - 60 * MS})
    void twoLostSlicesInARowStopYieldingForAWhile(long origin) {
        YieldGuard guard = new YieldGuard(origin);
        guard.noteYield(origin, origin + 3 * MS);
        guard.noteYield(origin + 3 * MS, origin + 3 * MS + 5_000);
        guard.noteYield(origin + 50 * MS, origin + 53 * MS);
        assertThat(guard.allows(origin + 53 * MS))
                .as("after cheap and lone ones")
                .isTrue();

        guard.noteYield(origin + 54 * MS, origin + 57 * MS);
        assertThat(guard.allows(origin + 100 * MS)).isFalse();
        assertThat(guard.allows(origin + 300 * MS)).isTrue();
    }
}
