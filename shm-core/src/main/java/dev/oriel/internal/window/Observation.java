package dev.oriel.internal.window;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.job.JobFile;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Mapping;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.sys.Descriptor;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;

/** A named window, mapped read-only by a process that is no rank. It takes no lock and writes nothing. */
public record Observation(WindowHeader header, Lifetime lifetime, MemorySegment file) {
    public static Observation of(JobFolder folder, String name) {
        Path path;
        try (JobFile job = folder.exists() ? JobFile.open(folder, Descriptor.Mode.READ) : null) {
            if (job == null) {
                throw folder.noSuchJob();
            }
            path = NamedWindows.find(folder, job, name);
        }
        try (SharedFile file = path == null ? null : SharedFile.openIfPresent(path, Descriptor.Mode.READ)) {
            if (file == null) {
                throw new RmaException(ErrorClass.WIN, "Job \"" + folder.name() + "\" has no window \"" + name + "\"");
            }
            WindowHeader header = WindowHeader.read(file);
            Lifetime lifetime = Lifetime.root(ErrorClass.WIN, "observer");
            Mapping mapping = lifetime.adopt(file.map(0, header.length(), header.alignment()));
            return new Observation(
                    header,
                    lifetime,
                    lifetime.view(mapping.address(), mapping.bytes()).asReadOnly());
        }
    }
}
