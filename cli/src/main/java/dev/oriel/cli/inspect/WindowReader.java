package dev.oriel.cli.inspect;

import dev.oriel.RmaException;
import dev.oriel.internal.job.JobFile;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.job.Mapping;
import dev.oriel.internal.job.SharedFile;
import dev.oriel.internal.sync.Attendance;
import dev.oriel.internal.sync.ControlLayout;
import dev.oriel.internal.sync.LockLayout;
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
    private final long control;
    /** Each rank's tenure number while it has the window open, and otherwise 0. */
    private final int[] tenures;

    private WindowReader(JobFile job, WindowHeader header, long address) {
        this.header = header;
        control = address + WindowLayout.controlOffset(header.size());
        tenures = new int[header.size()];
        for (int rank = 0; rank < tenures.length; rank++) {
            long word = Memory.getLongVolatile(field(rank, ControlLayout.TENURE_OFFSET));
            boolean open = !Attendance.isClosed(word)
                    && jobRank(rank) < job.size()
                    && job.isAlive(jobRank(rank), Attendance.incarnationOf(word))
                    && job.isPresent(jobRank(rank));
            tenures[rank] = open ? Attendance.tenureOf(word) : 0;
        }
    }

    static List<JobReport.Window> readAll(JobFolder folder, JobFile job) {
        List<Path> paths = new ArrayList<>(folder.files(JobFolder.NAMED_WINDOW));
        paths.addAll(folder.files(JobFolder.WINDOW));
        return paths.stream().flatMap(path -> read(path, job).stream()).toList();
    }

    private static Optional<JobReport.Window> read(Path path, JobFile job) {
        try (SharedFile file = SharedFile.openIfPresent(path, Descriptor.Mode.READ)) {
            if (file == null) {
                return Optional.empty();
            }
            WindowHeader header = WindowHeader.read(file);
            try (Mapping mapping = file.map(0, WindowLayout.controlEnd(header.size()), 1)) {
                return Optional.of(new WindowReader(job, header, mapping.address()).report(path));
            }
        } catch (RmaException unreadable) { // being created, or damaged
            String name = String.valueOf(path.getFileName());
            return Optional.of(new JobReport.Window(
                    name, "", "unreadable", 0, JobReader.memoryOf(path), List.of(), List.of(), List.of()));
        }
    }

    private JobReport.Window report(Path path) {
        return new JobReport.Window(
                Long.toHexString(header.id()),
                header.name(),
                JobReader.lowerCase(header.flavor()),
                header.schema(),
                JobReader.memoryOf(path),
                jobRanks(ranks()),
                jobRanks(ranks().filter(rank -> tenures[rank] != 0)),
                ranks().boxed().flatMap(target -> lock(target).stream()).toList());
    }

    private Optional<JobReport.Lock> lock(int target) {
        long lock = field(target, ControlLayout.LOCK_OFFSET);
        long writer = Memory.getLongVolatile(lock + LockLayout.WRITER_OFFSET);
        int holder = Attendance.rankOf(LockLayout.holderOf(writer));
        if (LockLayout.stateOf(writer) >= LockLayout.HELD && holder < header.size()) {
            boolean held = LockLayout.stateOf(writer) == LockLayout.HELD
                    && tenures[holder] == Attendance.tenureOfHolder(LockLayout.holderOf(writer));
            return Optional.of(
                    new JobReport.Lock(jobRank(target), held ? "exclusive" : "abandoned", List.of(jobRank(holder))));
        }
        List<Integer> readers = jobRanks(ranks().filter(rank -> tenures[rank] != 0
                && LockLayout.hasReadersOf(Memory.getIntVolatile(LockLayout.readers(lock, rank)), tenures[rank])));
        return readers.isEmpty()
                ? Optional.empty()
                : Optional.of(new JobReport.Lock(jobRank(target), "shared", readers));
    }

    private long field(int rank, int offset) {
        return control + ControlLayout.blockOffset(header.size(), rank) + offset;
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
