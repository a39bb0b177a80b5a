package dev.oriel.internal.memory;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** The memory limits on a process's cgroup and its ancestors, in version 1 or 2. What cannot be read is no limit. */
final class MemoryCgroup {
    static final MemoryCgroup OWN = new MemoryCgroup(Path.of("/proc/self/cgroup"), Path.of("/sys/fs/cgroup"));

    /** Left over for page tables, and for what the processes allocate meanwhile. */
    static final long MARGIN_BYTES = 16L << 20;

    /** Version 1 writes "no limit" as a number near {@code Long.MAX_VALUE}. */
    private static final long UNLIMITED = 1L << 62;

    private record Level(Path limit, Path usage, Path statistics, String prefix) {}

    private final List<Level> levels = new ArrayList<>();
    private final AtomicLong uncheckedBytes = new AtomicLong();

    MemoryCgroup(Path membership, Path mount) {
        for (String line : lines(membership)) {
            String[] fields = line.split(":", 3);
            if (fields.length < 3) {
                continue;
            }
            if (fields[1].isEmpty()) {
                addLevels(mount, fields[2], "memory.max", "memory.current", "");
            } else if (List.of(fields[1].split(",")).contains("memory")) {
                addLevels(
                        mount.resolve("memory"), fields[2], "memory.limit_in_bytes", "memory.usage_in_bytes", "total_");
            }
        }
    }

    private void addLevels(Path root, String group, String limit, String usage, String prefix) {
        Path level = Path.of(root + group).normalize();
        for (; level != null && level.startsWith(root); level = level.getParent()) {
            if (Files.isReadable(level.resolve(limit))) {
                levels.add(new Level(level.resolve(limit), level.resolve(usage), level.resolve("memory.stat"), prefix));
            }
        }
    }

    /**
     * Refuses the next {@code bytes} of a request if they pass the limit, where the kernel would kill a process
     * instead. Small amounts are looked at only when they have added up.
     */
    void check(long bytes, long requested) {
        if (uncheckedBytes.addAndGet(bytes) < Space.CHECKED_BYTES) {
            return;
        }
        long headroom = headroom(bytes);
        uncheckedBytes.set(bytes > headroom ? Space.CHECKED_BYTES : 0);
        if (bytes > headroom) {
            throw new RmaException(
                    ErrorClass.NO_MEM,
                    "Cannot reserve " + requested + " bytes of shared memory: only " + Math.max(headroom, 0)
                            + " are left under this process's cgroup memory limit. Raise it (docker run --memory,"
                            + " systemd's MemoryMax), or ask for less");
        }
    }

    /** Returns the bytes that can still be charged. The figure is exact only where it is below {@code wanted}. */
    private long headroom(long wanted) {
        long headroom = Long.MAX_VALUE;
        for (Level level : levels) {
            long limit = number(level.limit(), "", UNLIMITED);
            if (limit < UNLIMITED) {
                long left = limit - number(level.usage(), "", 0) - MARGIN_BYTES;
                if (left < wanted) { // the page cache counts as usage, but the kernel can reclaim it
                    left += number(level.statistics(), level.prefix() + "inactive_file ", 0)
                            + number(level.statistics(), level.prefix() + "active_file ", 0);
                }
                headroom = Math.min(headroom, left);
            }
        }
        return headroom;
    }

    private static long number(Path file, String key, long otherwise) {
        for (String line : lines(file)) {
            if (line.startsWith(key) && !line.equals("max")) {
                try {
                    return Long.parseLong(line.substring(key.length()).strip());
                } catch (NumberFormatException e) {
                    return otherwise;
                }
            }
        }
        return otherwise;
    }

    private static List<String> lines(Path file) {
        try {
            return Files.readAllLines(file);
        } catch (IOException e) {
            return List.of();
        }
    }
}
