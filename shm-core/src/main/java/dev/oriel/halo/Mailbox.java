package dev.oriel.halo;

import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.window.WindowEngine;
import dev.oriel.internal.window.WindowLayout;

/**
 * Where one rank leaves its messages for another, in the receiver's part of a window. A mailbox has two slots, which
 * exchanges use in turn:
 *
 * <pre>
 * | hole ... | message | pad to 8 | signal | pad to 128 |
 * </pre>
 *
 * A message of any length ends at the signal. So ranks that disagree on the length still find each other's signal, and
 * a short message and its signal travel in one cache line. A slot has room for the longest message, but only the pages
 * that a message has needed are backed by memory.
 */
final class Mailbox {
    private static final int SLOTS = 2;
    private static final int CACHE_LINE_BYTES = 64;
    private static final int PREFETCHED_BYTES = 1024;

    private final WindowEngine window;
    private final int receiver;
    private final long part;
    private final long firstSignal;
    private final long slotBytes;
    private final long usualBytes;
    /** The longest message that this process knows to be backed. */
    private long reserved;

    @SuppressWarnings("UnusedVariable") // Java has no prefetch, and the JIT drops a load whose result goes nowhere
    private long prefetched;

    /** A message of the usual length starts on a cache line, and the receiver reserves that much at the outset. */
    Mailbox(WindowEngine window, int receiver, long start, long usualBytes, long longestBytes) {
        this.window = window;
        this.receiver = receiver;
        this.usualBytes = usualBytes;
        part = window.address(receiver);
        slotBytes = length(longestBytes) / SLOTS;
        firstSignal = start + slotBytes - Memory.LINE_BYTES + padded(usualBytes) % Memory.LINE_BYTES;
        reserved = usualBytes;
    }

    /** Returns the bytes that a mailbox takes in a part. */
    static long length(long longestBytes) {
        long bounded = Math.min(longestBytes, WindowLayout.MAX_BYTES); // refused all the same, and sums cannot overflow
        return SLOTS * (Memory.alignUp(bounded, Memory.LINE_BYTES) + Memory.LINE_BYTES);
    }

    private static long padded(long bytes) {
        return Memory.alignUp(bytes, Long.BYTES);
    }

    /** Returns the displacement of an exchange's signal. */
    long signal(long exchange) {
        return firstSignal + (exchange & (SLOTS - 1)) * slotBytes;
    }

    /** Returns the displacement of an exchange's message. */
    long message(long exchange, long bytes) {
        return signal(exchange) - padded(bytes);
    }

    /** Returns the address of an exchange's message, for use inside the window's guard. */
    long address(long exchange, long bytes) {
        return part + message(exchange, bytes);
    }

    /**
     * Prefetches the cache lines of a short message, so that they arrive together with the signal's and not after it.
     * If the neighbour has not written them yet, the only cost is that they are fetched again.
     */
    void prefetch(long exchange) {
        long bytes = Math.min(usualBytes, PREFETCHED_BYTES);
        long message = address(exchange, bytes);
        for (long offset = 0; offset < bytes; offset += CACHE_LINE_BYTES) {
            prefetched += Memory.getLong(message + offset);
        }
    }

    /**
     * Reserves memory for the signals and for messages of the usual length. The receiver does it, so that they lie on
     * its NUMA node.
     */
    void reserveUsual() {
        reserve(usualBytes);
    }

    /** Makes sure that a message can be written. The sender does it, since it must not wait for the receiver. */
    void makeRoom(long bytes) {
        if (bytes > reserved) {
            reserve(bytes);
        }
    }

    private void reserve(long bytes) {
        for (int slot = 0; slot < SLOTS; slot++) {
            window.reserve(receiver, message(slot, bytes), padded(bytes) + Long.BYTES);
        }
        reserved = bytes;
    }
}
