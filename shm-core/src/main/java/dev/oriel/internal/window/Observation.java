package dev.oriel.internal.window;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.job.JobFile;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.memory.Mapping;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.sys.Descriptor;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;

/** A named window, mapped read-only by a process that is no rank. It takes no lock and writes nothing. */
public record Observation(WindowHeader header, Lifetime lifetime, MemorySegment file, SharedFile source) {
    public static Observation of(JobFolder folder, String name) {
        Path path;
        try (JobFile job = folder.exists() ? JobFile.open(folder, Descriptor.Mode.READ) : null) {
            if (job == null) {
                throw folder.noSuchJob();
            }
            path = NamedWindows.find(folder, job, name);
        }
        SharedFile file = path == null ? null : SharedFile.openIfPresent(path, Descriptor.Mode.READ);
        if (file == null) {
            throw new RmaException(ErrorClass.WIN, "Job \"" + folder.name() + "\" has no window \"" + name + "\"");
        }
        Lifetime lifetime = Lifetime.root(ErrorClass.WIN, "observer");
        lifetime.setOwner(new Lifetime.Owner() {
            @Override
            public void afterCutOff() {
                file.close();
            }
        });
        try {
            WindowHeader header = WindowHeader.read(file);
            if (header.sparse()) { // reading its holes would take memory that nobody has reserved
                throw new RmaException(ErrorClass.WIN, "The name \"" + name + "\" stands for a channel or a server");
            }
            Mapping mapping = lifetime.adopt(file.map(0, header.length(), header.alignment()));
            return new Observation(
                    header,
                    lifetime,
                    lifetime.view(mapping.address(), mapping.bytes()).asReadOnly(),
                    file);
        } catch (RuntimeException | Error e) {
            lifetime.close();
            throw e;
        }
    }

    /** Asks the kernel too: when a whole job goes, nobody flags its windows. */
    public boolean isRemoved() {
        try (Guard _ = lifetime.enter()) {
            return NamedWindows.isFlagged(source, header) || !source.isLinked();
        } catch (RmaException e) {
            throw lifetime.explain(e);
        }
    }
}
