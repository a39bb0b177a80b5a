package dev.oriel.cli;

import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.StringJoiner;

/** The jars that users' programs run with: those in {@code lib}, and not the command's own in {@code lib/cli}. */
final class Library {
    private Library() {}

    /** Outside an installation, as in an IDE, this is the whole class path. */
    static String classPath() {
        return jarsIn("", "").orElse(System.getProperty("java.class.path"));
    }

    /** Adds Chronicle's jars, which only a traced program gets. */
    static String withTracing(String classPath) {
        return withTraceJars(classPath, "");
    }

    /** Adds SLF4J, which a CPU reservation and Chronicle Map need. It comes last, so a program's own version wins. */
    static String withLogging(String classPath) {
        return withTraceJars(classPath, "slf4j");
    }

    private static String withTraceJars(String classPath, String prefix) {
        return jarsIn("trace", prefix)
                .map(jars -> classPath + File.pathSeparator + jars)
                .orElse(classPath);
    }

    private static Optional<String> jarsIn(String folder, String prefix) {
        String directory = System.getProperty("oriel.lib");
        File[] files =
                directory == null ? null : Path.of(directory, folder).toFile().listFiles();
        if (files == null) {
            return Optional.empty();
        }
        Arrays.sort(files);
        StringJoiner jars = new StringJoiner(File.pathSeparator);
        for (File file : files) {
            if (file.getName().startsWith(prefix) && file.getName().endsWith(".jar")) {
                jars.add(file.getPath());
            }
        }
        return Optional.of(jars.toString());
    }
}
