package dev.oriel.internal.window;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.job.JobFile;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.job.Mapping;
import dev.oriel.internal.job.SharedFile;
import dev.oriel.internal.sys.Descriptor;
import java.nio.file.Path;

/** A named window, mapped read-only by a process that is no rank. It takes no lock and writes nothing. */
public record Observation(WindowHeader header, Mapping mapping) {
    public static Observation of(JobFolder folder, String name) {
        Path path;
        try (JobFile job = folder.exists() ? JobFile.open(folder, Descriptor.Mode.READ) : null) {
            if (job == null) {
                throw folder.noSuchJob();
            }
            path = Opening.find(folder, name, job.size());
        }
        try (SharedFile file = path == null ? null : SharedFile.openIfPresent(path, Descriptor.Mode.READ)) {
            if (file == null) {
                throw new RmaException(ErrorClass.WIN, "Job \"" + folder.name() + "\" has no window \"" + name + "\"");
            }
            WindowHeader header = WindowHeader.read(file);
            return new Observation(header, file.map(0, header.length(), header.alignment()));
        }
    }
}
