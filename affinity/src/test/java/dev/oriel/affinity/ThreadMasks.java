package dev.oriel.affinity;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A rank that prints "NAME=CPUS" for its main thread and, after work for collector and compiler, for all threads. */
final class ThreadMasks {
    private ThreadMasks() {}

    public static void main(String[] args) throws IOException {
        print("main", Path.of("/proc/thread-self"));
        System.gc();
        try (DirectoryStream<Path> threads = Files.newDirectoryStream(Path.of("/proc/self/task"))) {
            for (Path thread : threads) {
                try {
                    print(Files.readString(thread.resolve("comm")).strip(), thread);
                } catch (IOException e) {
                    if (Files.exists(thread)) {
                        throw e;
                    }
                }
            }
        }
    }

    private static void print(String name, Path thread) throws IOException {
        for (String line : Files.readAllLines(thread.resolve("status"))) {
            if (line.startsWith("Cpus_allowed_list:")) {
                System.out.println(name + "=" + line.split("\\s+")[1]);
            }
        }
    }
}
