package dev.oriel.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.LockType;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {
    private static List<Object> read(String... arguments) {
        Options options = new Options(List.of(arguments));
        List<Object> values = List.of(
                options.integer("--steps", 5, 1, 9, "Steps"), options.choice("--lock", LockType.SHARED, "The lock"));
        options.refuseUnread();
        return values;
    }

    @Test
    void valuesFollowASpaceOrAnEqualsSignAndHaveDefaults() {
        assertThat(read()).containsExactly(5, LockType.SHARED);
        assertThat(read("--lock=exclusive", "--steps", "9")).containsExactly(9, LockType.EXCLUSIVE);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --steps 10                   | --steps is '10', but must be a whole number from 1 to 9
            --steps many                 | --steps is 'many', but must be a whole number from 1 to 9
            --steps 99999999999999999999 | --steps is '99999999999999999999', but must be a whole number from 1 to 9
            --steps                      | --steps needs a value
            --steps 1 --steps=2          | --steps is given twice
            --lock big                   | --lock is 'big', but must be one of shared, exclusive
            --step 1                     | There is no option '--step'
            7                            | Expected an option that starts with --, but found '7'
            """)
    void aMistakeIsNamed(String commandLine, String message) {
        assertThatThrownBy(() -> read(commandLine.split(" ")))
                .isInstanceOf(UsageException.class)
                .hasMessage(message);
    }
}
