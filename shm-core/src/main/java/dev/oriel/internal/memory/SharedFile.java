package dev.oriel.internal.memory;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.sys.Descriptor;
import dev.oriel.internal.sys.Errno;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.sys.Pages;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A file of a job, whose space is reserved before it is used so that no access can raise SIGBUS. */
public final class SharedFile implements AutoCloseable {
    /** Set-group-id, and reading for the group. */
    private static final int READ_BY_GROUP = 0b010_000_100_000;

    /** A signal undoes a whole {@code fallocate}, so each call has to be short enough to finish. */
    private static final long CHUNK_BYTES = 8L << 20;

    private final Descriptor descriptor;
    private final boolean writable;

    private SharedFile(Descriptor descriptor, boolean writable) {
        this.descriptor = descriptor;
        this.writable = writable;
    }

    /** Creates an empty file for its owner. The group may read it if it may read the folder. */
    public static SharedFile create(Path path) {
        SharedFile file = required(path, Descriptor.Mode.CREATE);
        if (isReadByGroup(path.resolveSibling(""))) {
            file.descriptor.letGroupRead();
        }
        return file;
    }

    /** A folder that merely has a lax mode, as a copy has, does not count: its new files would get another group. */
    public static boolean isReadByGroup(Path folder) {
        try {
            return ((Integer) Files.getAttribute(folder, "unix:mode") & READ_BY_GROUP) == READ_BY_GROUP;
        } catch (IOException gone) {
            return false;
        }
    }

    public static SharedFile open(Path path) {
        return required(path, Descriptor.Mode.WRITE);
    }

    public static @Nullable SharedFile openIfPresent(Path path, Descriptor.Mode mode) {
        Descriptor descriptor = Descriptor.openIfPresent(path, mode);
        return descriptor == null ? null : new SharedFile(descriptor, mode != Descriptor.Mode.READ);
    }

    private static SharedFile required(Path path, Descriptor.Mode mode) {
        SharedFile file = openIfPresent(path, mode);
        if (file == null) {
            throw gone(path);
        }
        return file;
    }

    public static RmaException gone(Path path) {
        return new RmaException(
                ErrorClass.IO, "Cannot open " + path + ": it has been deleted" + Causes.ofDeletion(path));
    }

    public Path path() {
        return descriptor.path();
    }

    /** Returns whether the file still has a name. */
    public boolean isLinked() {
        return descriptor.isLinked();
    }

    public long size() {
        return descriptor.size();
    }

    /** Returns a little-endian copy of a range. What lies past the end of the file reads as zeros. */
    public ByteBuffer read(long offset, int bytes) {
        return descriptor.read(offset, bytes);
    }

    public void write(long offset, ByteBuffer bytes) {
        descriptor.write(offset, bytes);
    }

    /** Sets the length. New bytes are a hole, which must be reserved before it is even read. */
    public void resize(long bytes) {
        descriptor.resize(bytes);
    }

    /** Backs a range with memory on the calling thread's NUMA node. A failure may leave some of it backed. */
    public void reserve(long offset, long bytes) {
        Space.check(path(), bytes);
        for (long done = 0; done < bytes; ) {
            long chunk = Math.min(CHUNK_BYTES, bytes - done);
            MemoryCgroup.OWN.check(chunk, bytes); // for each chunk: other ranks draw on the same limit
            long result = descriptor.allocate(offset + done, chunk);
            if (result == Errno.ENOSPC || result == Errno.ENOMEM) {
                throw Space.exhausted(path(), bytes, done);
            } else if (result == 0) {
                done += chunk;
            } else if (result != Errno.EINTR) {
                throw Descriptor.failure("reserve " + bytes + " bytes in", path(), result);
            }
        }
    }

    /** Gives a range's memory back, leaving a hole. */
    public void release(long offset, long bytes) {
        descriptor.deallocate(offset, bytes);
    }

    /** Maps a range that starts on a page boundary, at any address of the given alignment. */
    public Mapping map(long offset, long bytes, long alignment) {
        long length = pages(bytes);
        return mapOver(new Mapping(AddressSpace.take(length, alignment), length, false), offset);
    }

    /**
     * Maps the start of the file at {@code address}, or returns null if something else lies there.
     *
     * @param viewOnly whether the caller will reach it through checked segments alone. Only then can the same address
     *     be mapped again straight after a close
     */
    public @Nullable Mapping mapAt(long address, long bytes, boolean viewOnly) {
        long length = pages(bytes);
        return RetiredMappings.reclaim(address, length) || AddressSpace.takeAt(address, length)
                ? mapOver(new Mapping(address, length, viewOnly), 0)
                : null;
    }

    private static long pages(long bytes) {
        return Memory.alignUp(Math.max(bytes, 1), Memory.PAGE_BYTES);
    }

    private Mapping mapOver(Mapping mapping, long offset) {
        long result = Pages.mapOver(mapping.address(), mapping.bytes(), descriptor, offset, writable);
        if (result < 0) {
            mapping.close();
            throw Descriptor.failure("map " + mapping.bytes() + " bytes of", path(), result);
        }
        return mapping;
    }

    /** Removes the file's name. Its mappings stay valid. */
    public void delete() {
        delete(path());
    }

    public static void delete(Path path) {
        try {
            Files.deleteIfExists(path);
        } catch (IOException e) {
            throw new RmaException(ErrorClass.IO, "Cannot delete " + path + ": " + e, e);
        }
    }

    /** Closes the descriptor. The file's mappings stay valid. */
    @Override
    public void close() {
        descriptor.close();
    }
}
