package dev.oriel.internal.memory;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.sys.Errno;
import dev.oriel.internal.sys.Pages;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Hands out this process's address space, and stops short of the kernel's two limits on it: {@code vm.max_map_count}
 * and {@code ulimit -v}. A JVM that meets either one aborts. Before anything is refused, the collector is asked to free
 * what closed windows still occupy.
 */
final class AddressSpace {
    /** Left to the JVM, whose threads take two each. */
    private static final int SPARE_MAPPINGS = 4096;

    private static final int DEFAULT_MAX_MAPPINGS = 65_530;
    private static final int LEAST_BATCH = 256;

    /** How many more mappings may be made before they are counted again. Counting reads a line for each. */
    private static int batch = LEAST_BATCH;

    /** Ranges are laid end to end, downwards from here, so that the kernel can merge them when they are blank. */
    private static long lowest;

    private AddressSpace() {}

    /** Takes a range at any address of that alignment. */
    static synchronized long take(long bytes, long alignment) {
        makeRoom(bytes);
        long address = Pages.take(bytes, alignment, lowest);
        if (address < 0) {
            RetiredMappings.collect();
            address = Pages.take(bytes, alignment, 0);
        }
        if (address < 0) {
            throw refusal(bytes, Errno.describe(address));
        }
        lowest = address;
        return address;
    }

    /** Takes a range at that very address, unless something lies there. */
    static synchronized boolean takeAt(long address, long bytes) {
        makeRoom(bytes);
        return Pages.takeAt(address, bytes);
    }

    /** Unmaps a range that was needed only briefly, so that the next can take its place and leave no gap. */
    static synchronized void giveBack(long address, long bytes) {
        Pages.unmap(address, bytes);
        if (address == lowest) {
            lowest += bytes;
        }
    }

    private static void makeRoom(long bytes) {
        if (batch <= 0) {
            batch = nextBatch(bytes);
        }
        batch--;
        long limit = Pages.addressSpaceLimit();
        if (limit >= 0 && !fits(bytes)) {
            RetiredMappings.collect();
            if (!fits(bytes)) {
                throw refusal(
                        bytes,
                        "that would leave the JVM less than " + Pages.HEADROOM_BYTES + " of the " + limit
                                + " bytes of address space that ulimit -v allows");
            }
        }
    }

    private static boolean fits(long bytes) {
        long trial = Pages.take(bytes + Pages.HEADROOM_BYTES, 1, 0);
        if (trial >= 0) {
            Pages.unmap(trial, bytes + Pages.HEADROOM_BYTES);
        }
        return trial >= 0;
    }

    private static int nextBatch(long bytes) {
        long limit = maxMappings();
        long allowed = limit - Math.min(SPARE_MAPPINGS, limit / 4);
        long mappings = countMappings();
        if (mappings >= allowed) {
            RetiredMappings.collect();
            mappings = countMappings();
        }
        if (mappings >= allowed) {
            throw refusal(
                    bytes,
                    "this process has " + mappings + " mappings, and the JVM needs the rest of the " + limit
                            + " that vm.max_map_count allows. Close some windows, or raise that limit");
        }
        // A new range can split an existing mapping, and so add two to the count. Near the limit a batch may be
        // slightly too large, which SPARE_MAPPINGS absorbs.
        return (int) Math.clamp((allowed - mappings) / 2, LEAST_BATCH / 4, Math.max(LEAST_BATCH, mappings / 4));
    }

    private static long maxMappings() {
        try {
            return Long.parseLong(
                    Files.readAllLines(Path.of("/proc/sys/vm/max_map_count")).getFirst());
        } catch (IOException _) {
            return DEFAULT_MAX_MAPPINGS;
        }
    }

    /** Returns 0 without {@code /proc}: then only the kernel's own refusal is left. */
    private static long countMappings() {
        try (Stream<String> lines = Files.lines(Path.of("/proc/self/maps"), StandardCharsets.ISO_8859_1)) {
            return lines.count();
        } catch (IOException | UncheckedIOException _) {
            return 0;
        }
    }

    private static RmaException refusal(long bytes, String cause) {
        int retired = RetiredMappings.count();
        return new RmaException(
                ErrorClass.NO_MEM,
                "Cannot map " + bytes + " bytes of shared memory: " + cause
                        + (retired == 0
                                ? ""
                                : ". " + retired + " closed windows or pools still count, because a call is inside"
                                        + " them or System.gc() is disabled"));
    }
}
