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
import java.util.function.Predicate;

/** A named window, mapped read-only by a process outside the job. It takes no lock and writes nothing. */
public record Observation(WindowHeader header, Lifetime lifetime, MemorySegment file, SharedFile source) {
    /** Refuses a sparse window, since reading its holes would take memory that nobody has reserved. */
    public static Observation of(JobFolder folder, String name) {
        return of(folder, name, header -> !header.sparse(), "a channel, a server or a map");
    }

    /** Observes a sparse window of that schema and length. The caller knows which of its bytes it may read. */
    public static Observation ofSparse(JobFolder folder, String name, long schema, long bytes, String noun) {
        return of(
                folder,
                name,
                header -> header.sparse()
                        && header.schema() == schema
                        && header.parts().getFirst().bytes() == bytes,
                "something other than a " + noun + " of this version of Oriel");
    }

    private static Observation of(JobFolder folder, String name, Predicate<WindowHeader> suits, String otherwise) {
        Path path;
        try (JobFile job = folder.existsToRead() ? JobFile.open(folder, Descriptor.Mode.READ) : null) {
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
            if (!suits.test(header)) {
                throw new RmaException(ErrorClass.WIN, "The name \"" + name + "\" stands for " + otherwise);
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

    /** Returns the address of the first part. */
    public long address() {
        return file.address() + header.dataOffset();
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
