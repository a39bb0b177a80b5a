package dev.oriel.ipc.map;

import static java.lang.foreign.MemorySegment.ofArray;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.ipc.SharedMap;
import dev.oriel.testing.Suite;
import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Processes record their calls on a few keys while the map grows around them. For each key there must be one order of
 * all calls that gives the same results, and in which a call that ended before another began comes first.
 */
class LinearizabilityTest {
    private static final int KEYS = 3;
    private static final int CALLS = 30_000;
    private static final long NONE = 0;

    private enum Kind {
        GET,
        PUT,
        PUT_IF_ABSENT,
        REPLACE,
        REMOVE
    }

    /** A get has what it found as {@code expected}. All processes of a host share the clock. */
    private record Call(long key, Kind kind, long expected, long value, boolean result, long start, long end)
            implements Serializable {
        boolean fits(long before) {
            return switch (kind) {
                case GET -> before == expected;
                case PUT -> true;
                case PUT_IF_ABSENT -> result == (before == NONE);
                case REPLACE -> result == (before == expected);
                case REMOVE -> result == (before != NONE);
            };
        }

        long after(long before) {
            return kind == Kind.GET || !result ? before : kind == Kind.REMOVE ? NONE : value;
        }
    }

    /** How many calls of each process have been put in order, and the value after them. */
    private record Prefix(List<Integer> taken, long value) {}

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4})
    void historiesOfSeveralProcessesAreLinearizable(int ranks) {
        List<ArrayList<Call>> histories = Suite.onRanks(ranks, LinearizabilityTest::work);
        for (long key = 0; key < KEYS; key++) {
            long chosen = key;
            assertThat(isLinearizable(histories.stream()
                            .map(calls -> calls.stream()
                                    .filter(call -> call.key == chosen)
                                    .toList())
                            .toList()))
                    .isTrue();
        }
    }

    @Test
    void theCheckerFindsAStaleRead() {
        List<Call> put = List.of(new Call(0, Kind.PUT, NONE, 1, true, 10, 20));
        assertThat(isLinearizable(List.of(put, List.of(new Call(0, Kind.GET, NONE, 0, true, 15, 30)))))
                .isTrue();
        assertThat(isLinearizable(List.of(put, List.of(new Call(0, Kind.GET, NONE, 0, true, 25, 30)))))
                .isFalse();
    }

    private static ArrayList<Call> work(Communicator comm) {
        SharedMap map = SharedMap.open(comm, "history");
        Random random = new Random(comm.rank());
        ArrayList<Call> calls = new ArrayList<>();
        long[] lastSeen = {1, 1, 1};
        for (long number = 1; number <= CALLS; number++) {
            if (number % 1000 == 1) {
                comm.barrier(); // so that the calls overlap
            }
            long fresh = number * comm.size() + comm.rank();
            int key = random.nextInt(KEYS);
            Kind kind = random.nextBoolean() ? Kind.GET : Kind.values()[random.nextInt(Kind.values().length)];
            Call call = call(map, key, kind, lastSeen[key], fresh);
            lastSeen[key] = call.expected == NONE ? lastSeen[key] : call.expected;
            calls.add(call);
            if (number % 4 == 0) {
                map.put(Change.bytesOf(-fresh), valueOf(fresh));
            }
        }
        return calls;
    }

    private static MemorySegment valueOf(long number) {
        long[] words = new long[1 + (int) (number % 40)];
        Arrays.fill(words, number);
        return ofArray(words);
    }

    private static Call call(SharedMap map, long number, Kind kind, long expected, long fresh) {
        MemorySegment key = Change.bytesOf(number);
        MemorySegment value = valueOf(fresh);
        long[] found = new long[40];
        long length = 0;
        boolean result = true;
        long start = System.nanoTime();
        switch (kind) {
            case GET -> length = map.get(key, ofArray(found));
            case PUT -> map.put(key, value);
            case PUT_IF_ABSENT -> result = map.putIfAbsent(key, value);
            case REPLACE -> result = map.replace(key, valueOf(expected), value);
            case REMOVE -> result = map.remove(key);
        }
        long end = System.nanoTime();
        if (length > 0) {
            assertThat(ofArray(found).asSlice(0, length).mismatch(valueOf(found[0])))
                    .isNegative();
        }
        return new Call(
                number, kind, kind != Kind.GET ? expected : length > 0 ? found[0] : NONE, fresh, result, start, end);
    }

    private static boolean isLinearizable(List<List<Call>> histories) {
        Deque<Prefix> open = new ArrayDeque<>(List.of(new Prefix(Collections.nCopies(histories.size(), 0), NONE)));
        Set<Prefix> met = new HashSet<>();
        while (!open.isEmpty()) {
            Prefix prefix = open.pop();
            long firstEnd = Long.MAX_VALUE;
            for (int process = 0; process < histories.size(); process++) {
                if (prefix.taken.get(process) < histories.get(process).size()) {
                    firstEnd = Math.min(firstEnd, histories.get(process).get(prefix.taken.get(process)).end);
                }
            }
            if (firstEnd == Long.MAX_VALUE) {
                return true;
            }
            for (int process = 0; process < histories.size(); process++) {
                int taken = prefix.taken.get(process);
                List<Call> calls = histories.get(process);
                if (taken < calls.size()
                        && calls.get(taken).start <= firstEnd
                        && calls.get(taken).fits(prefix.value)) {
                    List<Integer> more = new ArrayList<>(prefix.taken);
                    more.set(process, taken + 1);
                    Prefix longer = new Prefix(more, calls.get(taken).after(prefix.value));
                    if (met.add(longer)) {
                        open.push(longer);
                    }
                }
            }
        }
        return false;
    }
}
