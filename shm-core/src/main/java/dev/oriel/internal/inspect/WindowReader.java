package dev.oriel.internal.inspect;

import dev.oriel.RmaException;
import dev.oriel.internal.job.JobFile;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.job.Liveness;
import dev.oriel.internal.memory.Mapping;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.sync.ControlLayout;
import dev.oriel.internal.sync.Holder;
import dev.oriel.internal.sync.LockLayout;
import dev.oriel.internal.sync.WindowOpeners;
import dev.oriel.internal.sys.Descriptor;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.window.WindowHeader;
import dev.oriel.internal.window.WindowLayout;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Reads who has a window open, and who holds its locks. */
final class WindowReader {
    private final WindowHeader header;
    private final WindowOpeners openers;

    private WindowReader(WindowHeader header, WindowOpeners openers) {
        this.header = header;
        this.openers = openers;
    }

    static List<JobSnapshot.Window> readAll(JobFolder folder, JobFile job) {
        List<Path> paths = new ArrayList<>(folder.files(JobFolder.NAMED_WINDOW));
        paths.addAll(folder.files(JobFolder.WINDOW));
        return paths.stream().flatMap(path -> read(path, job).stream()).toList();
    }

    private static Optional<JobSnapshot.Window> read(Path path, JobFile job) {
        try (SharedFile file = SharedFile.openIfPresent(path, Descriptor.Mode.READ)) {
            if (file == null) {
                return Optional.empty();
            }
            WindowHeader header = WindowHeader.read(file).checkRanks(file, job.size());
            try (Mapping mapping = file.map(0, WindowLayout.controlEnd(header.size()), 1)) {
                return Optional.of(
                        new WindowReader(header, header.openers(Liveness.forObserver(job), mapping)).report(path));
            }
        } catch (RmaException unreadable) { // being created, or damaged
            String name = String.valueOf(path.getFileName());
            return Optional.of(new JobSnapshot.Window(
                    name,
                    "",
                    "unreadable",
                    0,
                    JobReader.memoryOf(path),
                    path.toString(),
                    false,
                    List.of(),
                    List.of(),
                    List.of(),
                    List.of()));
        }
    }

    private JobSnapshot.Window report(Path path) {
        return new JobSnapshot.Window(
                Long.toHexString(header.id()),
                header.name(),
                JobReader.lowerCase(header.flavor()),
                header.schema(),
                JobReader.memoryOf(path),
                path.toString(),
                header.sparse(),
                header.parts().stream()
                        .map(part -> new JobSnapshot.Part(part.offset(), part.bytes()))
                        .toList(),
                jobRanks(ranks()),
                jobRanks(ranks().filter(rank -> openers.ofOpening(rank).mayWrite())),
                ranks().boxed().flatMap(target -> lock(target).stream()).toList());
    }

    private Optional<JobSnapshot.Lock> lock(int target) {
        long lock = openers.field(target, ControlLayout.LOCK_OFFSET);
        long writer = Memory.getLongVolatile(lock + LockLayout.WRITER_OFFSET);
        int holder = Holder.rank(LockLayout.holderOf(writer));
        if (LockLayout.stateOf(writer) >= LockLayout.HELD && holder < header.size()) {
            boolean held = LockLayout.stateOf(writer) == LockLayout.HELD
                    && openers.ofHolder(LockLayout.holderOf(writer)).mayWrite();
            return Optional.of(
                    new JobSnapshot.Lock(jobRank(target), held ? "exclusive" : "abandoned", List.of(jobRank(holder))));
        }
        List<Integer> readers = jobRanks(
                ranks().filter(rank -> openers.isReading(rank, Memory.getIntVolatile(LockLayout.readers(lock, rank)))));
        return readers.isEmpty()
                ? Optional.empty()
                : Optional.of(new JobSnapshot.Lock(jobRank(target), "shared", readers));
    }

    private IntStream ranks() {
        return IntStream.range(0, header.size());
    }

    private int jobRank(int rank) {
        return header.parts().get(rank).jobRank();
    }

    private List<Integer> jobRanks(IntStream ranks) {
        return ranks.map(this::jobRank).boxed().toList();
    }
}
