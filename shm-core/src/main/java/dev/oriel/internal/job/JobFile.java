package dev.oriel.internal.job;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.memory.FileFormat;
import dev.oriel.internal.memory.Mapping;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.sys.Descriptor;
import dev.oriel.internal.sys.Futex;
import dev.oriel.internal.sys.Memory;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A job's main file, mapped. {@link Liveness} says what the ranks' words and locks in it mean. */
public final class JobFile implements AutoCloseable {
    private final Mapping mapping;
    /** Never mapped: a mapping would keep the description, and so its locks, alive. */
    private final Descriptor descriptor;

    /** Has the ranks' locks. It is null for one of the {@link Readers}, who has to go by the words alone. */
    private final @Nullable Descriptor locks;

    private final long base;
    private final int size;
    /** The rank whose lock this description holds. The kernel does not show a description its own locks. */
    private volatile int lockedRank = -1;

    private JobFile(Mapping mapping, Descriptor descriptor, @Nullable Descriptor locks) {
        this.locks = locks;
        this.mapping = mapping;
        this.descriptor = descriptor;
        base = mapping.address();
        size = Memory.getInt(base + JobLayout.SIZE_OFFSET);
    }

    /** Writes a new job file. It gets its name last, so a file of that name is always whole. */
    static void create(JobFolder folder, int size, int flags) {
        long length = JobLayout.fileLength(size);
        try (SharedFile file = folder.createDraft()) {
            file.reserve(0, length);
            ByteBuffer header = FileFormat.JOB
                    .newHeader(JobLayout.meetingOffset(size))
                    .putInt(JobLayout.SIZE_OFFSET, size)
                    .putInt(JobLayout.FLAGS_OFFSET, flags)
                    .putLong(JobLayout.CREATED_OFFSET, System.currentTimeMillis());
            for (int rank = 0; rank < size; rank++) {
                header.putInt((int) JobLayout.slotOffset(rank) + JobLayout.ENDED_OFFSET, folder.hasEnded(rank) ? 1 : 0);
            }
            file.write(0, header);
            folder.publish(file, folder.jobFile());
        }
    }

    /** Maps a job's file, or returns null if there is none. A foreign, damaged or newer one is refused. */
    public static @Nullable JobFile open(JobFolder folder, Descriptor.Mode mode) {
        Path path = folder.jobFile();
        try (SharedFile file = SharedFile.openIfPresent(path, mode)) {
            if (file == null) {
                return null;
            }
            ByteBuffer header = FileFormat.JOB.readHeader(file, JobLayout.SLOTS_OFFSET);
            int size = header.getInt(JobLayout.SIZE_OFFSET);
            if (size < 1 || size > JobLayout.MAX_RANKS) {
                throw FileFormat.JOB.refusal(file, "it claims " + size + " ranks");
            }
            FileFormat.JOB.checkLength(file, JobLayout.fileLength(size));
            Descriptor descriptor = Descriptor.openIfPresent(path, mode);
            if (descriptor == null) {
                return null;
            }
            Descriptor locks = descriptor;
            try {
                if ((header.getInt(JobLayout.FLAGS_OFFSET) & JobLayout.HAS_READERS) != 0) {
                    locks = Readers.openLockFile(folder, mode);
                }
                return new JobFile(file.map(0, JobLayout.fileLength(size), 1), descriptor, locks);
            } catch (RmaException e) {
                try (descriptor;
                        Descriptor _ = locks) {
                    throw e;
                }
            }
        }
    }

    Mapping mapping() {
        return mapping;
    }

    public NameTable names() {
        return new NameTable(descriptor, Memory.alignUp(tailOffset() + LabelTable.length(size), Memory.PAGE_BYTES));
    }

    LabelTable labels() {
        return new LabelTable(descriptor, tailOffset());
    }

    private long tailOffset() {
        return Memory.alignUp(JobLayout.fileLength(size), Memory.PAGE_BYTES);
    }

    /** Returns the label of an incarnation. The answer holds if that is still the rank's latest afterwards. */
    public String label(int rank, int incarnation) {
        return labels().read(rank, incarnation);
    }

    int version() {
        return Memory.getInt(base + FileFormat.VERSION_OFFSET);
    }

    public long createdMillis() {
        return Memory.getLong(base + JobLayout.CREATED_OFFSET);
    }

    public int size() {
        return size;
    }

    public boolean has(int flag) {
        return (Memory.getInt(base + JobLayout.FLAGS_OFFSET) & flag) != 0;
    }

    /** Returns whether the job is persistent, and got so far that a rank may have stored something in it. */
    boolean outlivesItsRanks() {
        boolean entered = false;
        for (int rank = 0; rank < size; rank++) {
            entered |= incarnation(rank) != 0;
        }
        return has(JobLayout.PERSISTENT) && entered && !JoinBarrier.isForming(this);
    }

    /** Returns the address of a header field. */
    public long field(int offset) {
        return base + offset;
    }

    /** Returns the address of a field of a rank's slot. */
    public long field(int rank, int offset) {
        return base + JobLayout.slotOffset(rank) + offset;
    }

    long meeting() {
        return base + JobLayout.meetingOffset(size);
    }

    long rosterEntry(int rank) {
        return meeting() + MeetingLayout.rosterOffset(rank);
    }

    /** Returns whether the rank has come since the job was created or revived. */
    boolean hasCome(int rank) {
        return Memory.getIntVolatile(rosterEntry(rank)) != 0;
    }

    long status(int rank) {
        return Memory.getLongVolatile(field(rank, JobLayout.STATUS_OFFSET));
    }

    void setStatus(int rank, int incarnation, int robustWord) {
        Memory.getAndSetLong(field(rank, JobLayout.STATUS_OFFSET), (long) incarnation << 32 | robustWord);
    }

    /** Marks the rank as the kernel would at its death, unless its status has changed. */
    void markDead(int rank, long status) {
        long dead = (long) incarnationIn(status) << 32 | Futex.OWNER_DIED;
        Memory.compareAndSetLong(field(rank, JobLayout.STATUS_OFFSET), status, dead);
    }

    static int incarnationIn(long status) {
        return (int) (status >>> 32);
    }

    static boolean showsLife(long status) {
        return (status & Futex.OWNER_MASK) != 0;
    }

    /** Returns how many processes have had the rank. */
    public int incarnation(int rank) {
        return incarnationIn(status(rank));
    }

    /** Reads a flag in the rank's slot. */
    boolean isSet(int rank, int offset) {
        return Memory.getIntVolatile(field(rank, offset)) != 0;
    }

    void set(int rank, int offset) {
        Memory.getAndSetInt(field(rank, offset), 1);
    }

    /** Returns whether any of the rank's process is left. */
    boolean holdsLock(int rank) {
        return rank == lockedRank || (locks == null ? showsLife(status(rank)) : locks.isMarked(rank, 1));
    }

    /** Returns whether any process of the job is left, other than one that entered through this object. */
    public boolean hasProcesses() {
        return locks == null
                ? IntStream.range(0, size).anyMatch(this::holdsLock)
                : locks.isMarked(0, JobLayout.MAX_RANKS);
    }

    /** Returns whether this is still the file of that name, and not one that was deleted and perhaps replaced. */
    boolean isLinked() {
        return descriptor.isLinked();
    }

    void lock(int rank) {
        if (locks == null) {
            throw SharedFile.gone(descriptor.path());
        }
        locks.mark(rank);
        lockedRank = rank;
    }

    /** Drops the lock now, even if a child that is just being spawned shares the description, and closes that. */
    void unlock() {
        try (descriptor;
                locks) {
            if (lockedRank >= 0 && locks != null) {
                locks.unmark(lockedRank);
            }
        }
    }

    static void checkRank(int rank, int size) {
        if (size < 1 || size > JobLayout.MAX_RANKS) {
            throw new RmaException(
                    ErrorClass.SIZE,
                    "A job cannot have " + size + " ranks: the limits are 1 and " + JobLayout.MAX_RANKS);
        }
        if (rank < 0 || rank >= size) {
            throw Membership.noSuchRank(rank, size);
        }
    }

    /** For a file that no other thread knows. A rank's own is closed by its {@code Lifetime}. */
    @Override
    public void close() {
        unlock();
        mapping.close();
    }
}
