package dev.oriel.cli;

import java.io.File;
import java.util.Arrays;
import java.util.StringJoiner;

/** The jars that users' programs run with: those in {@code lib}, and not the command's own in {@code lib/cli}. */
final class Library {
    private Library() {}

    /** Outside an installation, as in an IDE, this is the whole class path. */
    static String classPath() {
        String directory = System.getProperty("oriel.lib");
        File[] files = directory == null ? null : new File(directory).listFiles();
        if (files == null) {
            return System.getProperty("java.class.path");
        }
        Arrays.sort(files);
        StringJoiner jars = new StringJoiner(File.pathSeparator);
        for (File file : files) {
            if (file.getName().endsWith(".jar")) {
                jars.add(file.getPath());
            }
        }
        return jars.toString();
    }
}
