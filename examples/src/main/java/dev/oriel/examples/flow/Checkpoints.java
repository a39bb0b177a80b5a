package dev.oriel.examples.flow;

import dev.oriel.array.ShapedArray;
import dev.oriel.halo.Halo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The saved states of a flow: a folder {@code step-N} for each, with a NumPy file for each field. A halo writes a file
 * whole or not at all, so a state is complete if all its files are there.
 */
record Checkpoints(Path folder, Halo halo, Flow flow) {
    private static final String PREFIX = "step-";

    /** Loads the latest complete state and returns its step, or returns 0 if there is none. Collective. */
    int restore() throws IOException {
        int step;
        try (Stream<Path> states = Files.list(Files.createDirectories(folder))) {
            step = states.map(state -> state.getFileName().toString())
                    .filter(name -> name.matches(PREFIX + "[1-9][0-9]{0,8}"))
                    .mapToInt(name -> Integer.parseInt(name.substring(PREFIX.length())))
                    .filter(this::isComplete)
                    .max()
                    .orElse(0);
        }
        ShapedArray[] fields = flow.fluid();
        for (int q = 0; step > 0 && q < fields.length; q++) {
            halo.read(file(step, q), fields[q]);
        }
        return step;
    }

    /** Saves the state after a step, and returns its folder. Collective. */
    Path save(int step) throws IOException {
        Path state = Files.createDirectories(state(step));
        ShapedArray[] fields = flow.fluid();
        for (int q = 0; q < fields.length; q++) {
            halo.write(file(step, q), fields[q]);
        }
        return state;
    }

    private boolean isComplete(int step) {
        return IntStream.range(0, flow.fluid().length).allMatch(q -> Files.exists(file(step, q)));
    }

    private Path state(int step) {
        return folder.resolve(PREFIX + step);
    }

    private Path file(int step, int field) {
        return state(step).resolve("f" + field + ".npy");
    }
}
