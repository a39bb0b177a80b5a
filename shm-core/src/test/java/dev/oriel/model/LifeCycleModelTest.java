package dev.oriel.model;

import static dev.oriel.model.Explorer.ENDLESS_WAIT;
import static dev.oriel.model.LifeCycle.LEAK;
import static dev.oriel.model.LifeCycle.NAME_OUTLIVES_FREE;
import static dev.oriel.model.LifeCycle.NAME_SPLIT;
import static dev.oriel.model.LifeCycle.Origin.ALLOCATED;
import static dev.oriel.model.LifeCycle.Origin.OPENED;
import static dev.oriel.model.LifeCycle.REMOVED_WHILE_HELD;
import static dev.oriel.model.LifeCycle.WRONG_ROUND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.model.Explorer.Result;
import dev.oriel.model.LifeCycle.Bounds;
import dev.oriel.model.LifeCycle.Origin;
import dev.oriel.model.LifeCycle.Rule;
import java.util.EnumSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class LifeCycleModelTest {
    /** Each bound multiplies the states, so each row is generous with a few and sparing with the rest. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # origin  | ranks | departures | reopenings | restores | rounds | mid-call | fewest states
            OPENED    | 2     | 1          | 1          | 0        | 2      | true     |  70000
            OPENED    | 2     | 1          | 1          | 1        | 1      | false    |  70000
            OPENED    | 2     | 2          | 0          | 1        | 1      | false    |  90000
            OPENED    | 3     | 1          | 0          | 0        | 1      | false    |  50000
            OPENED    | 3     | 0          | 0          | 1        | 1      | false    |  70000
            ALLOCATED | 2     | 1          | 1          | 0        | 2      | false    | 140000
            ALLOCATED | 2     | 0          | 2          | 0        | 2      | true     | 100000
            ALLOCATED | 2     | 1          | 0          | 1        | 1      | false    |  50000
            ALLOCATED | 2     | 2          | 0          | 0        | 1      | false    |  40000
            ALLOCATED | 3     | 0          | 1          | 0        | 1      | false    | 140000
            ALLOCATED | 3     | 1          | 1          | 0        | 0      | false    |  10000
            """)
    void everyInterleavingIsSafeAndEveryWaitCanEnd(
            Origin origin,
            int ranks,
            int departures,
            int reopenings,
            int restores,
            int rounds,
            boolean midCall,
            int fewestStates) {
        Bounds bounds = new Bounds(ranks, departures, reopenings, restores, rounds, midCall);

        Result result = Explorer.explore(new LifeCycle(origin, bounds, EnumSet.allOf(Rule.class)));

        assertThat(result.violation()).as("%s", result).isNull();
        assertThat(result.states()).as("states reached").isGreaterThan(fewestStates);
    }

    @ParameterizedTest
    @EnumSource(Rule.class)
    void everyRuleIsNeeded(Rule rule) {
        Breach breach = breachWithout(rule);
        LifeCycle model = new LifeCycle(breach.origin(), breach.bounds(), EnumSet.complementOf(EnumSet.of(rule)));

        Result result = Explorer.explore(model);

        assertThat(result.violation()).as("%s", result).isEqualTo(breach.violation());
        assertThat(result.trace()).as("%s", result).isNotEmpty();
    }

    private record Breach(Origin origin, Bounds bounds, String violation) {}

    /** All of these bounds lie within a row of the first test, so it is the missing rule that makes the difference. */
    private static Breach breachWithout(Rule rule) {
        Bounds withRestart = new Bounds(2, 1, 1, 0, 2, false);
        Bounds withRestore = new Bounds(2, 0, 0, 1, 1, false);
        Bounds withReopening = new Bounds(2, 0, 1, 0, 2, false);
        return switch (rule) {
            case FAILURE_MARKS, FENCE_READS_ALL_MARKS -> new Breach(OPENED, withReopening, WRONG_ROUND);
            case MARK_BETWEEN_ROUNDS_OF_FREE -> new Breach(OPENED, withRestart, WRONG_ROUND);
            case CATCH_UP_AFTER_OPENING -> new Breach(OPENED, withRestore, WRONG_ROUND);
            case CLOSE_ENDS_WAITS -> new Breach(OPENED, withReopening, ENDLESS_WAIT);
            case TICKET_ENDS_WAITS -> new Breach(OPENED, withRestore, ENDLESS_WAIT);
            case RECHECK_IN_FREE -> new Breach(OPENED, withRestart, NAME_SPLIT);
            case SECOND_ROUND_OF_FREE -> new Breach(OPENED, withReopening, NAME_OUTLIVES_FREE);
            case RECHECK_IN_CLOSE -> new Breach(ALLOCATED, withReopening, REMOVED_WHILE_HELD);
            case SWEEP, SWEEP_AFTER_LEAVING -> new Breach(ALLOCATED, withRestart, LEAK);
        };
    }
}
