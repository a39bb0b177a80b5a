package dev.oriel.internal.job;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.sys.Descriptor;
import dev.oriel.internal.sys.Futex;
import dev.oriel.internal.sys.Memory;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A job's main file, mapped: what it says of the job and of each rank.
 *
 * <p>Death is what the kernel says, and it says it twice. The robust word changes within milliseconds and ends waits,
 * but a system call of the dying process may still write after it. The lock on the rank's byte drops only when all of
 * the process is gone, which takes longer the larger its heap; recovery, restart and clean-up wait for that.
 */
public final class JobFile implements AutoCloseable {
    private final Mapping mapping;
    /** Never mapped: a mapping would keep the description, and so its locks, alive. */
    private final Descriptor presence;

    private final long base;
    private final int size;

    private JobFile(Mapping mapping, Descriptor presence) {
        this.mapping = mapping;
        this.presence = presence;
        base = mapping.address();
        size = Memory.getInt(base + JobLayout.SIZE_OFFSET);
    }

    /** Writes a new job file. It gets its name last, so a file of that name is always whole. */
    static void create(JobFolder folder, int size, int flags) {
        long length = JobLayout.fileLength(size);
        try (SharedFile file = folder.createDraft()) {
            file.reserve(0, length);
            try (Mapping header = file.map(0, JobLayout.SLOTS_OFFSET, 1)) {
                Memory.putInt(header.address() + JobLayout.SIZE_OFFSET, size);
                Memory.putInt(header.address() + JobLayout.FLAGS_OFFSET, flags);
                Memory.putLong(header.address() + JobLayout.CREATED_OFFSET, System.currentTimeMillis());
                FileFormat.JOB.stamp(header.address());
            }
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
            int size;
            try (Mapping header = FileFormat.JOB.mapHeader(file, JobLayout.SLOTS_OFFSET)) {
                size = Memory.getInt(header.address() + JobLayout.SIZE_OFFSET);
            }
            if (size < 1 || size > JobLayout.MAX_RANKS) {
                throw FileFormat.JOB.refusal(file, "it claims " + size + " ranks");
            }
            FileFormat.JOB.checkLength(file, JobLayout.fileLength(size));
            Descriptor presence = Descriptor.openIfPresent(path, Descriptor.Mode.READ);
            if (presence == null) {
                return null;
            }
            try {
                return new JobFile(file.map(0, JobLayout.fileLength(size), 1), presence);
            } catch (RmaException e) {
                presence.close();
                throw e;
            }
        }
    }

    public Mapping mapping() {
        return mapping;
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
        return has(JobLayout.PERSISTENT) && entered && !Assembly.isForming(this);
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

    private long status(int rank) {
        return Memory.getLongVolatile(field(rank, JobLayout.STATUS_OFFSET));
    }

    void setStatus(int rank, int incarnation, int robustWord) {
        Memory.getAndSetLong(field(rank, JobLayout.STATUS_OFFSET), (long) incarnation << 32 | robustWord);
    }

    public int incarnation(int rank) {
        return (int) (status(rank) >>> 32);
    }

    /** Returns whether that very incarnation of the rank is alive. */
    public boolean isAlive(int rank, int incarnation) {
        long status = status(rank);
        return (int) (status >>> 32) == incarnation && (status & Futex.OWNER_MASK) != 0;
    }

    public RankState state(int rank) {
        boolean hasCome = hasCome(rank); // first: a rank enters the roster after it is alive
        int word = (int) status(rank);
        if ((word & Futex.OWNER_MASK) != 0) {
            return RankState.ALIVE;
        }
        return word != 0 ? RankState.DEAD : hasCome ? RankState.LEFT : RankState.ABSENT;
    }

    /** Returns whether the rank is alive and its JVM has not begun to exit. */
    boolean isStaying(int rank) {
        return state(rank) == RankState.ALIVE && !isExiting(rank);
    }

    boolean isExiting(int rank) {
        return Memory.getIntVolatile(field(rank, JobLayout.EXITING_OFFSET)) != 0;
    }

    boolean isAnyoneStaying() {
        for (int rank = 0; rank < size; rank++) {
            if (isStaying(rank)) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether any of the rank's process is left. It never sees the rank that entered through this object. */
    public boolean isPresent(int rank) {
        return presence.isMarked(rank, 1);
    }

    public boolean isAnyonePresent() {
        return presence.isMarked(0, JobLayout.MAX_RANKS);
    }

    /** Returns whether this is still the file of that name, and not one that was deleted and perhaps replaced. */
    boolean isLinked() {
        return presence.isLinked();
    }

    void markPresent(int rank) {
        presence.mark(rank);
    }

    void unmarkPresent(int rank) {
        presence.unmark(rank);
    }

    /** Words the fate of an incarnation that is not alive. */
    public String fate(int rank, int incarnation) {
        if (incarnation(rank) != incarnation) {
            return "has been restarted";
        }
        if (state(rank) != RankState.DEAD) {
            return "has left the job";
        }
        return isExiting(rank) ? "has exited without closing its communicator" : "has died";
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

    @Override
    public void close() {
        presence.close();
        mapping.close();
    }
}
