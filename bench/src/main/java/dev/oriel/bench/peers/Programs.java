package dev.oriel.bench.peers;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Runs other programs, and tidies up after them. */
public final class Programs {
    private Programs() {}

    /** Returns all that the command has printed, or throws with that if it has failed. */
    public static String output(String... command) throws IOException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8).strip();
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(command[0] + " has failed: " + output);
        }
        return output;
    }

    /** Runs a class of the benchmarks with {@code oriel run}, and returns what it has printed. */
    public static String runTwoRanks(Path lib, Class<?> main, List<String> options, String... arguments)
            throws IOException {
        List<String> command =
                new ArrayList<>(List.of(lib.resolveSibling("bin/oriel").toString(), "run", "-n", "2"));
        command.addAll(options);
        command.addAll(List.of("-cp", lib + "/bench/*", main.getName()));
        command.addAll(List.of(arguments));
        return output(command.toArray(String[]::new));
    }

    public static void deleteTree(Path folder) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }
}
