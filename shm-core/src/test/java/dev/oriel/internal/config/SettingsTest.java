package dev.oriel.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    private static final String NAME = "ORIEL_SOME_SETTING";
    private static final String PROPERTY = "oriel.some.setting";

    private enum Pace {
        SLOW,
        VERY_FAST
    }

    @ParameterizedTest
    @CsvSource({
        "0, 0",
        "4096, 4096",
        "12b, 12",
        "64k, 65536",
        "512MiB, 536870912",
        "1GB, 1073741824",
        "' 1 gb ', 1073741824",
        "1.5g, 1610612736",
        "0.001k, 2",
        "2T, 2199023255552",
        "9223372036854775807, 9223372036854775807"
    })
    void readsSizes(String text, long bytes) {
        assertThat(with(text).size(NAME)).hasValue(bytes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-1", "g", ".", "1.2.3", "1e9", "1,5g", "1 2", "1gg", "8388608t", "9223372036854775808"})
    void refusesOtherSizes(String text) {
        assertRefused(() -> with(text).size(NAME), text, "512MiB");
    }

    @ParameterizedTest
    @CsvSource({
        "500ms, PT0.5S",
        "10s, PT10S",
        "2M, PT2M",
        "1 h, PT1H",
        "1.5, PT1.5S",
        "7us, PT0.000007S",
        "0ns, PT0S",
        "5min, PT5M",
        "1m30s, PT1M30S",
        "1h 2m 0.5s, PT1H2M0.5S"
    })
    void readsDurations(String text, Duration duration) {
        assertThat(with(text).duration(NAME)).hasValue(duration);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-1s", "soon", "1d", "1m30", "30s1m", "1m-1s", "9999999h"})
    void refusesOtherDurations(String text) {
        assertRefused(() -> with(text).duration(NAME), text, "500ms");
    }

    @ParameterizedTest
    @CsvSource({"1, true", "TRUE, true", "Yes, true", "0, false", "false, false", "NO, false", "On, true", "off, false"
    })
    void readsFlagsInAnyCase(String text, boolean value) {
        assertThat(with(text).flag(NAME)).hasValue(value);
    }

    @Test
    void refusesOtherFlags() {
        assertRefused(() -> with("2").flag(NAME), "2", "true, false");
    }

    @Test
    void holdsIntegersToTheirRange() {
        assertThat(with("-1").integer(NAME, -1, 8)).hasValue(-1);
        assertThat(with(" 8").integer(NAME, -1, 8)).hasValue(8);
        for (String text : new String[] {"-2", "9", "4294967297", "1.0", "one"}) {
            assertRefused(() -> with(text).integer(NAME, -1, 8), text, "from -1 to 8");
        }
    }

    @Test
    void readsChoicesInAnySpelling() {
        assertThat(with("Slow").choice(NAME, Pace.class)).hasValue(Pace.SLOW);
        assertThat(with("very-fast").choice(NAME, Pace.class)).hasValue(Pace.VERY_FAST);
        assertThat(with("VERY_FAST").choice(NAME, Pace.class)).hasValue(Pace.VERY_FAST);
        assertRefused(() -> with("fast").choice(NAME, Pace.class), "fast", "slow, very-fast");
    }

    @Test
    void blankMeansUnset() {
        Settings blank = with(" ");
        assertThat(blank.text(NAME)).isEmpty();
        assertThat(blank.size(NAME)).isEmpty();
        assertThat(blank.integer(NAME, 0, 1)).isEmpty();
        assertThat(blank.flag(NAME)).isEmpty();
        assertThat(blank.duration(NAME)).isEmpty();
        assertThat(blank.choice(NAME, Pace.class)).isEmpty();
    }

    @Test
    void propertyOverridesVariableAndIsNamedInErrors() {
        Settings both = Settings.of(Map.of(NAME, "1k", PROPERTY, "lots"));
        assertRefused(() -> both.size(NAME), "lots", "-D" + PROPERTY);
    }

    @Test
    void systemSettingsComeFromTheEnvironmentAndProperties() {
        assertThat(Settings.system().text("PATH")).hasValue(System.getenv("PATH"));
        assertThat(Settings.system().text("JAVA_VERSION")).hasValue(System.getProperty("java.version"));
    }

    private static Settings with(String text) {
        return Settings.of(Map.of(NAME, text));
    }

    private static void assertRefused(Runnable read, String text, String accepted) {
        assertThatExceptionOfType(RmaException.class)
                .isThrownBy(read::run)
                .withMessageContainingAll(NAME, '"' + text + '"', accepted)
                .returns(ErrorClass.ARG, RmaException::errorClass);
    }

    @Test
    void takesSizesAsKubernetesWritesThem() {
        assertThat(Settings.parseSize(NAME, "512Mi")).isEqualTo(512 << 20);
        assertThat(Settings.parseSize(NAME, "1Gi")).isEqualTo(1 << 30);
    }
}
