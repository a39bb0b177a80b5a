package dev.oriel.internal.job;

import dev.oriel.internal.config.Names;
import dev.oriel.internal.sys.Descriptor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which windows have been given which names since the job was last revived. It finds a window without listing the
 * folder, and tells a name that is new from one whose file has been deleted. Writers hold the directory lock.
 *
 * <p>It lies in the sparse tail of the job's main file, and is read and written by system calls, for which a hole or a
 * full file system does no harm. It is a series of levels, each with twice the buckets of the one before. A name has
 * one bucket in each level, and an entry goes into the first of those that has room. Nothing ever moves, so a death
 * between any two writes leaves it whole.
 *
 * <pre>
 * entry   0  long  hash of the name, or 0 if the entry is free
 *         8  long  the window's id
 *        16  long  its place among the windows of that name, oldest first
 * </pre>
 */
public final class NameTable {
    private static final int ID_OFFSET = Long.BYTES;
    private static final int PLACE_OFFSET = 2 * Long.BYTES;
    private static final int ENTRY_LENGTH = 4 * Long.BYTES;
    private static final int BUCKET_LENGTH = 32 * ENTRY_LENGTH;
    private static final long FIRST_BUCKETS = 4;
    /** Levels stop growing here, or many windows of one name would run out of offsets. */
    private static final long MOST_BUCKETS = 1 << 14;

    private record Entry(long offset, long id, long place) {}

    /** A name's entries, and where another would go. */
    private record Lookup(List<Entry> entries, long freeOffset) {}

    private final Descriptor file;
    private final long start;

    NameTable(Descriptor file, long start) {
        this.file = file;
        this.start = start;
    }

    /** Returns the id of the latest window of that name, or 0 if there is none. */
    public long find(String name) {
        Entry latest = latest(lookUp(name));
        return latest == null ? 0 : latest.id();
    }

    /** Makes a window the latest of its name, unless it is listed already. */
    public void add(String name, long id) {
        Lookup lookup = lookUp(name);
        for (Entry entry : lookup.entries()) {
            if (entry.id() == id) {
                return;
            }
        }
        Entry latest = latest(lookup);
        file.write(
                lookup.freeOffset(),
                newEntry().putLong(hash(name)).putLong(id).putLong(latest == null ? 0 : latest.place() + 1));
    }

    public void remove(String name, long id) {
        for (Entry entry : lookUp(name).entries()) {
            if (entry.id() == id) {
                file.write(entry.offset(), newEntry());
            }
        }
    }

    void clear() {
        if (file.size() > start) {
            file.resize(start);
        }
    }

    private static ByteBuffer newEntry() {
        return ByteBuffer.allocate(ENTRY_LENGTH).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static @Nullable Entry latest(Lookup lookup) {
        Entry latest = null;
        for (Entry entry : lookup.entries()) {
            latest = latest == null || entry.place() > latest.place() ? entry : latest;
        }
        return latest;
    }

    private Lookup lookUp(String name) {
        long hash = hash(name);
        long end = file.size();
        List<Entry> entries = new ArrayList<>();
        long free = -1;
        long buckets = FIRST_BUCKETS;
        for (long level = start; level < end || free < 0; buckets = Math.min(2 * buckets, MOST_BUCKETS)) {
            long offset = level + (hash >>> 32 & (buckets - 1)) * BUCKET_LENGTH;
            ByteBuffer bucket = file.read(offset, BUCKET_LENGTH);
            for (int at = 0; at < BUCKET_LENGTH; at += ENTRY_LENGTH) {
                if (bucket.getLong(at) == hash) {
                    entries.add(
                            new Entry(offset + at, bucket.getLong(at + ID_OFFSET), bucket.getLong(at + PLACE_OFFSET)));
                } else if (bucket.getLong(at) == 0 && free < 0) {
                    free = offset + at;
                }
            }
            level += buckets * BUCKET_LENGTH;
        }
        return new Lookup(entries, free);
    }

    private static long hash(String name) {
        return Names.hash(0, name) | 1;
    }
}
