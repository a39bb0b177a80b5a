package dev.oriel.ipc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.testing.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

final class StoredJobs {
    private StoredJobs() {}

    /** Makes a new job of a folder, or of an archive of sparse files, and returns its name. */
    static String unpack(Path stored) throws IOException, InterruptedException {
        String job = Suite.newJobName();
        Path folder = Files.createDirectory(
                Suite.directory().resolve(job + ".oriel"),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        ProcessBuilder copy = Files.isDirectory(stored)
                ? new ProcessBuilder("cp", "-r", stored + "/.", folder.toString())
                : new ProcessBuilder("tar", "-xzf", stored.toString(), "-C", folder.toString());
        assertThat(copy.start().waitFor()).isZero();
        return job;
    }
}
