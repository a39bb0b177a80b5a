package dev.oriel.internal.job;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.sys.Pages;
import java.lang.ref.Cleaner;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The address ranges of closed {@link Mapping}s, which stay blank until the collector shows that no thread is inside.
 *
 * <p>The kernel merges neighbouring blanks, so usually they cost nothing. Scattered ones each count towards {@code
 * vm.max_map_count}, and a JVM that reaches that limit aborts. So their runs are counted: past a first bound the
 * collector is asked to run, and past a second new mappings are refused.
 */
final class Blanks {
    private static final int COLLECT_AT_RUNS = 8192;
    /** Half of the kernel's default limit. */
    private static final int REFUSE_AT_RUNS = 32_768;

    private static final Duration CLEANER_PATIENCE = Duration.ofSeconds(1);
    private static final TreeMap<Long, Blank> BY_ADDRESS = new TreeMap<>();
    /** Ranges that are mapped again. Threads may still be inside through the earlier mapping. */
    private static final Map<Long, Blank> RECLAIMED = new HashMap<>();

    private static final AtomicInteger RUNS = new AtomicInteger();
    private static volatile int collectAt = COLLECT_AT_RUNS;

    private Blanks() {}

    /** Has the blank range of a mapping unmapped once the mapping is unreachable. */
    static synchronized void add(Mapping mapping) {
        Blank earlier = RECLAIMED.remove(mapping.address());
        Blank blank = earlier != null ? earlier : new Blank(mapping.address(), mapping.bytes());
        blank.reachableMappings++;
        RUNS.addAndGet(1 - neighbours(blank));
        BY_ADDRESS.put(blank.address, blank);
        Unmapper.CLEANER.register(mapping, blank);
    }

    /** Takes over a blank range, for a caller that maps the very same file there again. */
    static synchronized boolean reclaim(long address, long bytes) {
        Blank blank = BY_ADDRESS.get(address);
        if (blank == null || blank.bytes != bytes) {
            return false;
        }
        RECLAIMED.put(address, blank);
        return remove(blank);
    }

    private static synchronized void forgetMapping(Blank blank) {
        if (--blank.reachableMappings == 0 && remove(blank)) {
            Pages.unmap(blank.address, blank.bytes);
        }
    }

    private static boolean remove(Blank blank) {
        if (!BY_ADDRESS.remove(blank.address, blank)) {
            return false;
        }
        int runs = RUNS.addAndGet(neighbours(blank) - 1);
        collectAt = Math.min(collectAt, runs + COLLECT_AT_RUNS);
        return true;
    }

    private static int neighbours(Blank blank) {
        Map.Entry<Long, Blank> below = BY_ADDRESS.lowerEntry(blank.address);
        return (below != null && below.getKey() + below.getValue().bytes == blank.address ? 1 : 0)
                + (BY_ADDRESS.containsKey(blank.address + blank.bytes) ? 1 : 0);
    }

    /** Makes sure that the process can afford another mapping. A race here only costs a needless collection. */
    static void makeRoom() {
        int runs = RUNS.get();
        if (runs < collectAt) {
            return;
        }
        collectAt = Math.min(runs + COLLECT_AT_RUNS, REFUSE_AT_RUNS);
        System.gc();
        Patience patience = new Patience(CLEANER_PATIENCE);
        while (RUNS.get() >= REFUSE_AT_RUNS) {
            if (!patience.tryPause()) {
                throw new RmaException(
                        ErrorClass.NO_MEM,
                        "Closed windows and allocators still occupy " + runs + " of this process's mappings, and the"
                                + " limit is " + REFUSE_AT_RUNS + ". Drop the references to them, and do not use"
                                + " -XX:+DisableExplicitGC");
            }
        }
    }

    /** Holds the cleaner, so that its thread starts only when a mapping is closed. */
    private static final class Unmapper {
        static final Cleaner CLEANER = Cleaner.create();
    }

    private static final class Blank implements Runnable {
        final long address;
        final long bytes;
        int reachableMappings;

        Blank(long address, long bytes) {
            this.address = address;
            this.bytes = bytes;
        }

        @Override
        public void run() {
            forgetMapping(this);
        }
    }
}
