package dev.oriel.internal.window;

import java.util.List;

/** The options that shape a window, as asked for or as obtained. */
public record WindowSpec(
        String name,
        long schema,
        boolean nonContiguous,
        long alignment,
        boolean prefault,
        boolean hugePages,
        boolean unifiedOnly,
        List<Integer> nodes) {}
