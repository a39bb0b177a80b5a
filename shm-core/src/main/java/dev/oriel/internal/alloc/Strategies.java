package dev.oriel.internal.alloc;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** The allocation strategies that this process knows, by name. */
public final class Strategies {
    public static final String BUDDY = "buddy";
    static final String LINEAR = "linear";
    static final String DIRECT = "direct";

    private static final List<String> BUILT_IN = List.of(BUDDY, LINEAR, DIRECT);
    private static final Map<String, LongFunction<? extends PoolStrategy>> REGISTERED = new ConcurrentHashMap<>();

    private Strategies() {}

    public static void register(String name, LongFunction<? extends PoolStrategy> factory) {
        String key = canonical(name);
        if (key.isEmpty() || BUILT_IN.contains(key) || REGISTERED.putIfAbsent(key, factory) != null) {
            throw new RmaException(
                    ErrorClass.ARG,
                    "Cannot register a strategy as \"" + name + "\": the name must not be blank or " + choices());
        }
    }

    /** Returns the name as it is spelled here, or null if it is unknown. */
    public static @Nullable String find(String name) {
        String key = canonical(name);
        return BUILT_IN.contains(key) || REGISTERED.containsKey(key) ? key : null;
    }

    public static String choices() {
        Set<String> names = new TreeSet<>(REGISTERED.keySet());
        names.addAll(BUILT_IN);
        return "one of " + String.join(", ", names);
    }

    /** Makes the strategy of an empty pool. A direct block is the only one in a pool of its own size. */
    static PoolStrategy create(String name, long capacity) {
        return switch (name) {
            case BUDDY -> new BuddyStrategy(capacity);
            case LINEAR, DIRECT -> new LinearStrategy(capacity);
            default ->
                new CheckedStrategy(
                        name, Objects.requireNonNull(REGISTERED.get(name)).apply(capacity), capacity);
        };
    }

    private static String canonical(String name) {
        return name.strip().toLowerCase(Locale.ROOT);
    }
}
