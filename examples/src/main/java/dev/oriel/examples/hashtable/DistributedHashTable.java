package dev.oriel.examples.hashtable;

import dev.oriel.Communicator;
import dev.oriel.Op;
import dev.oriel.Window;

/**
 * A table of {@code long} counters by key, spread over all ranks, which any rank reads and updates without the owner's
 * help. It is lock-free: a rank that stalls or dies holds nobody up.
 *
 * <p>The slots of all ranks form one ring, probed linearly. A slot is two words, key and counter. A compare-and-swap
 * claims it for a key permanently, so a probe can stop at the first free slot. Every access is an atomic, which needs
 * no epoch and cannot race.
 *
 * <p>The table neither grows nor deletes, and the key 0 is reserved. It shows how such a table is written with MPI's
 * calls; for real work, use {@code SharedMap}.
 */
final class DistributedHashTable implements AutoCloseable {
    private static final long FREE = 0;
    private static final int KEY = 0;
    private static final int COUNTER = 1;
    private static final int SLOT_WORDS = 2;

    private final Window window;
    private final long slotsPerRank;
    private final long slots;

    /** Creates an empty table with room for at least {@code capacity} keys. Collective. */
    DistributedHashTable(Communicator comm, long capacity) {
        slotsPerRank = Math.ceilDiv(capacity, comm.size());
        slots = slotsPerRank * comm.size();
        window = Window.allocate(comm, slotsPerRank * SLOT_WORDS * Long.BYTES, Long.BYTES);
    }

    /** Adds to the counter of a key other than 0, and returns whether this call inserted the key. */
    boolean add(long key, long amount) {
        long slot = home(key);
        for (long probes = 0; probes < slots; probes++, slot = (slot + 1) % slots) {
            long found = window.compareAndSwapLong(owner(slot), disp(slot, KEY), FREE, key);
            if (found == FREE || found == key) {
                window.fetchAndOpLong(owner(slot), disp(slot, COUNTER), amount, Op.SUM);
                return found == FREE;
            }
        }
        throw new IllegalStateException("No room for key " + key + ": all " + slots + " slots are taken");
    }

    /** Returns a key's counter, which is 0 if nothing has been added to it. */
    long get(long key) {
        long slot = home(key);
        for (long probes = 0; probes < slots; probes++, slot = (slot + 1) % slots) {
            long found = read(slot, KEY);
            if (found == key) {
                return read(slot, COUNTER);
            }
            if (found == FREE) {
                break;
            }
        }
        return 0;
    }

    @Override
    public void close() {
        window.close();
    }

    private long read(long slot, int word) {
        return window.fetchAndOpLong(owner(slot), disp(slot, word), 0, Op.NO_OP);
    }

    private long home(long key) {
        if (key == FREE) {
            throw new IllegalArgumentException("The key 0 marks free slots, and cannot be used");
        }
        // Fibonacci hashing: the product's high bits are well mixed, and are scaled to the ring.
        return Math.unsignedMultiplyHigh(key * 0x9E3779B97F4A7C15L, slots);
    }

    private int owner(long slot) {
        return (int) (slot / slotsPerRank);
    }

    private long disp(long slot, int word) {
        return slot % slotsPerRank * SLOT_WORDS + word;
    }
}
