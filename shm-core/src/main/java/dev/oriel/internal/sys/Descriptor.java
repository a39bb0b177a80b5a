package dev.oriel.internal.sys;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * An open file description. {@code FileChannel} will not do: it has neither {@code fallocate} nor locks that belong to
 * the description, and an interrupt closes it. Symbolic links are never followed, and children inherit nothing.
 */
public final class Descriptor implements AutoCloseable {
    /** How to open a file. */
    public enum Mode {
        READ(0),
        WRITE(2),
        /** A new file, for its owner only. */
        CREATE(2 | 0x40 | 0x80),
        /** As {@code WRITE}; if there is no such file, as {@code CREATE}. */
        WRITE_OR_CREATE(2 | 0x40);

        private final int flags;

        Mode(int flags) {
            this.flags = flags;
        }
    }

    private static final int AT_FDCWD = -100;
    private static final int AT_EMPTY_PATH = 0x1000;
    private static final int O_NONBLOCK = 0x800;
    private static final int O_CLOEXEC = 0x8_0000;
    private static final int O_NOFOLLOW = Platform.IS_AARCH64 ? 0x8000 : 0x2_0000;
    private static final int OWNER_READ_WRITE = 0b110_000_000;
    private static final int GROUP_READ = 0b000_100_000;
    private static final int SEEK_END = 2;
    private static final int PUNCH_HOLE = 0x03;
    private static final int LOCK_EX_NB = 2 | 4;
    private static final int LOCK_UN = 8;
    private static final int F_OFD_GETLK = 36;
    private static final int F_OFD_SETLK = 37;
    private static final short F_RDLCK = 0;
    private static final short F_WRLCK = 1;
    private static final short F_UNLCK = 2;
    private static final int STATX_NLINK = 0x4;
    private static final int STATX_BLOCKS = 0x400;
    private static final Charset PATH_ENCODING = Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8"));

    private final Path path;
    private int number;
    /** A {@code struct flock}, kept so that asking whether a peer lives allocates nothing. */
    private @Nullable MemorySegment lockRequest;

    private Descriptor(Path path, int number) {
        this.path = path;
        this.number = number;
    }

    /** Opens a file or directory, or returns null if the path leads nowhere. */
    public static @Nullable Descriptor openIfPresent(Path path, Mode mode) {
        long result;
        try (Arena arena = Arena.ofConfined()) {
            byte[] bytes = path.toString().getBytes(PATH_ENCODING);
            MemorySegment name = arena.allocate(bytes.length + 1L).copyFrom(MemorySegment.ofArray(bytes));
            int flags = mode.flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
            result = Linux.call(Syscall.OPENAT, AT_FDCWD, name.address(), flags, OWNER_READ_WRITE, 0, 0);
        }
        if (result == Errno.ENOENT) {
            return null;
        }
        if (result < 0) {
            throw failure("open", path, result);
        }
        if (mode == Mode.CREATE || mode == Mode.WRITE_OR_CREATE) {
            Linux.call(Syscall.FCHMOD, result, OWNER_READ_WRITE, 0); // whatever the umask
        }
        return new Descriptor(path, (int) result);
    }

    public static RmaException failure(String action, Path path, long error) {
        return new RmaException(
                Errno.isExhaustion(error) ? ErrorClass.NO_MEM : ErrorClass.IO,
                "Cannot " + action + " " + path + ": " + Errno.describe(error));
    }

    public synchronized void letGroupRead() {
        Linux.call(Syscall.FCHMOD, number, OWNER_READ_WRITE | GROUP_READ, 0);
    }

    public Path path() {
        return path;
    }

    synchronized int number() {
        return number;
    }

    public synchronized long size() {
        return checked("measure", Linux.call(Syscall.LSEEK, number, 0, SEEK_END));
    }

    public synchronized void resize(long bytes) {
        checked("resize", Linux.call(Syscall.FTRUNCATE, number, bytes, 0));
    }

    /** Returns a copy of a range. What lies past the end of the file reads as zeros. */
    public synchronized ByteBuffer read(long offset, int bytes) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment copy = arena.allocate(bytes);
            checked("read", Linux.call(Syscall.PREAD, number, copy.address(), bytes, offset, 0, 0));
            return ByteBuffer.wrap(copy.toArray(JAVA_BYTE)).order(ByteOrder.LITTLE_ENDIAN);
        }
    }

    /** Writes all of a buffer, whatever its position. */
    public synchronized void write(long offset, ByteBuffer bytes) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment copy = arena.allocate(bytes.capacity())
                    .copyFrom(MemorySegment.ofBuffer(bytes.duplicate().clear()));
            long written = Linux.call(Syscall.PWRITE, number, copy.address(), copy.byteSize(), offset, 0, 0);
            checked("write", written >= 0 && written < copy.byteSize() ? Errno.ENOSPC : written);
        }
    }

    /** Backs a range with memory, and returns 0 or a negative {@link Errno}. */
    public synchronized long allocate(long offset, long bytes) {
        return Linux.call(Syscall.FALLOCATE, number, 0, offset, bytes, 0, 0);
    }

    /** Gives a range's memory back. Where the file system cannot, the range keeps its contents. */
    public synchronized void deallocate(long offset, long bytes) {
        Linux.call(Syscall.FALLOCATE, number, PUNCH_HOLE, offset, bytes, 0, 0);
    }

    /** Returns whether the file still has a name. */
    public boolean isLinked() {
        return (int) status(STATX_NLINK, 16) > 0;
    }

    /** Returns the memory that backs the file, which leaves out its holes. */
    public long allocatedBytes() {
        return status(STATX_BLOCKS, 48) * 512;
    }

    private synchronized long status(int field, int offset) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment status = arena.allocate(256, Long.BYTES);
            long noName = arena.allocate(1).address();
            checked("stat", Linux.call(Syscall.STATX, number, noName, AT_EMPTY_PATH, field, status.address(), 0));
            return status.get(JAVA_LONG, offset);
        }
    }

    /** Takes the {@code flock} on the whole file, which also works on a directory, unless someone has it. */
    public synchronized boolean tryLock() {
        long result = Linux.call(Syscall.FLOCK, number, LOCK_EX_NB, 0);
        return result != Errno.EAGAIN && checked("lock", result) == 0;
    }

    /** Drops the {@code flock} now, even if a child that is just being spawned shares the description. */
    public synchronized void unlock() {
        Linux.call(Syscall.FLOCK, number, LOCK_UN, 0);
    }

    /** Puts a shared lock on one byte. The kernel drops it when the whole process is gone, and no sooner. */
    public void mark(long offset) {
        rangeLock(F_OFD_SETLK, F_RDLCK, offset, 1);
    }

    public void unmark(long offset) {
        rangeLock(F_OFD_SETLK, F_UNLCK, offset, 1);
    }

    /** Returns whether another description has marked any byte of a range. */
    public boolean isMarked(long offset, long bytes) {
        return rangeLock(F_OFD_GETLK, F_WRLCK, offset, bytes) != F_UNLCK;
    }

    private synchronized short rangeLock(int command, short type, long offset, long bytes) {
        MemorySegment flock = lockRequest;
        if (flock == null) {
            flock = Arena.ofAuto().allocate(32, Long.BYTES);
            lockRequest = flock;
        }
        flock.fill((byte) 0);
        flock.set(JAVA_SHORT, 0, type);
        flock.set(JAVA_LONG, 8, offset);
        flock.set(JAVA_LONG, 16, bytes);
        if (Linux.callWithoutErrno(Syscall.FCNTL, number, command, flock.address(), 0) < 0) {
            checked("lock", Linux.call(Syscall.FCNTL, number, command, flock.address()));
        }
        return flock.get(JAVA_SHORT, 0);
    }

    private long checked(String action, long result) {
        if (result < 0) {
            throw failure(action, path, result);
        }
        return result;
    }

    @Override
    public synchronized void close() {
        if (number >= 0) {
            Linux.call(Syscall.CLOSE, number, 0, 0);
            number = -1;
        }
    }
}
