package dev.oriel.cli;

import dev.oriel.testing.ClassArchive;
import dev.oriel.testing.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs the {@code oriel} command in a process of its own, with the sandbox as its {@code ORIEL_DIR}. */
final class OrielProcess {
    /** What a command that has ended left behind. */
    record Result(int exitCode, String out, String err) {}

    private OrielProcess() {}

    static ProcessBuilder builder(String... arguments) {
        // A test run in the background inherits an ignored SIGINT, which a terminal's command does not.
        List<String> command = new ArrayList<>(List.of("env", "--default-signal=INT"));
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "--enable-native-access=ALL-UNNAMED"));
        command.addAll(ClassArchive.JVM_OPTIONS);
        command.add("-Doriel.rank.archive=" + ClassArchive.path());
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Oriel.class.getName()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put("ORIEL_DIR", Suite.directory().toString());
        return builder;
    }

    /** Chronicle leaves a folder in {@code /tmp} unless the working directory, or one above it, has a build folder. */
    static void confineChronicleTo(Path workingDirectory) throws IOException {
        Files.createDirectory(workingDirectory.resolve("target"));
    }

    static Result run(String... arguments) throws IOException, InterruptedException {
        return finish(builder(arguments).start());
    }

    /** Closes the process's input and waits for its end; after two minutes it is killed. */
    static Result finish(Process process) throws IOException, InterruptedException {
        process.onExit()
                .orTimeout(2, TimeUnit.MINUTES)
                .whenComplete((_, _) -> process.toHandle().destroyForcibly());
        process.getOutputStream().close();
        StringBuilder err = new StringBuilder();
        Thread reader = Thread.ofPlatform()
                .start(() -> process.errorReader()
                        .lines()
                        .forEach(line -> err.append(line).append('\n')));
        String out = process.inputReader().readAllAsString();
        reader.join();
        return new Result(process.waitFor(), out, err.toString());
    }
}
