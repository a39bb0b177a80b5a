package dev.oriel.internal.window;

import dev.oriel.internal.sys.Memory;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Proposes addresses that are likely to be free in every rank. Windows follow one another from a random start, so that
 * the kernel merges closed ones into one mapping; a refusal moves on to another zone.
 */
final class AddressProposals {
    static final int ATTEMPTS = 6;

    /** Above ZGC's heaps and below the executable; between that and the libraries; inside a 39-bit address space. */
    private static final long[][] ZONES = {
        {0x2000_0000_0000L, 0x5000_0000_0000L},
        {0x6000_0000_0000L, 0x7000_0000_0000L},
        {0x10_0000_0000L, 0x50_0000_0000L}
    };

    private static int zone;
    private static long next;

    private AddressProposals() {}

    static synchronized long propose(int attempt, long bytes, long alignment) {
        if (attempt > 0) {
            zone = (zone + 1) % ZONES.length;
        }
        long low = ZONES[zone][0];
        long high = ZONES[zone][1];
        if (attempt > 0 || next < low || next > high - bytes) {
            next = ThreadLocalRandom.current().nextLong(low, (low + high) / 2);
        }
        long address = Memory.alignUp(next, alignment);
        next = address + bytes;
        return address;
    }
}
