package dev.oriel.stencil;

import java.util.BitSet;

/** Numbers the temporary rows of a formula, and uses a row again once its value is dead, so that they stay in cache. */
final class Slots {
    private final BitSet taken = new BitSet();
    private int count;

    int take() {
        int slot = taken.nextClearBit(0);
        taken.set(slot);
        count = Math.max(count, slot + 1);
        return slot;
    }

    void free(int slot) {
        taken.clear(slot);
    }

    /** Returns the most that were ever in use. */
    int count() {
        return count;
    }
}
