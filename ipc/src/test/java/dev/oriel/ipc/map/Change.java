package dev.oriel.ipc.map;

import static java.lang.foreign.MemorySegment.ofArray;

import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** A put, or a removal if there is no value. */
record Change(long key, @Nullable String value) implements Serializable {
    /** Makes values of all lengths, which differ in every part, so that a mixture of two would show. */
    static Change random(RandomGenerator random, long key) {
        int repeats = random.nextInt(random.nextInt(16) == 0 ? 600 : 12);
        return new Change(key, random.nextInt(4) == 0 ? null : (random.nextInt(1000) + ",").repeat(repeats));
    }

    static MemorySegment bytesOf(long key) {
        return ofArray(new long[] {key});
    }

    void applyTo(Writer writer) {
        writer.update(
                bytesOf(key), false, null, value == null ? null : ofArray(value.getBytes(StandardCharsets.UTF_8)));
    }

    void applyTo(Map<Long, String> map) {
        if (value == null) {
            map.remove(key);
        } else {
            map.put(key, value);
        }
    }

    Map<Long, String> appliedTo(Map<Long, String> before) {
        Map<Long, String> after = new HashMap<>(before);
        applyTo(after);
        return after;
    }
}
