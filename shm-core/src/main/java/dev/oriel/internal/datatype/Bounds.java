package dev.oriel.internal.datatype;

/**
 * A datatype's lower and upper bound by MPI's rules, and the alignment of its widest element. The methods throw {@link
 * ArithmeticException} on overflow.
 */
record Bounds(long lower, long upper, Source source, int alignment) {
    /** Where bounds come from. When types are combined, a later source overrides an earlier one. */
    enum Source {
        NONE,
        DATA,
        EXPLICIT
    }

    static final Bounds NONE = new Bounds(0, 0, Source.NONE, 1);

    Bounds repeated(long count, long step) {
        if (count == 0 || source == Source.NONE) {
            return NONE;
        }
        long reach = Math.multiplyExact(count - 1, step);
        return moved(Math.min(reach, 0), Math.max(reach, 0));
    }

    Bounds shifted(long offset) {
        return source == Source.NONE ? NONE : moved(offset, offset);
    }

    Bounds union(Bounds other) {
        int widest = Math.max(alignment, other.alignment);
        if (source == other.source) {
            return new Bounds(Math.min(lower, other.lower), Math.max(upper, other.upper), source, widest);
        }
        Bounds winner = source.compareTo(other.source) > 0 ? this : other;
        return new Bounds(winner.lower, winner.upper, winner.source, widest);
    }

    /** Rounds the extent up to the alignment, unless the user has set it. */
    Bounds padded() {
        return source == Source.DATA ? moved(0, Math.floorMod(lower - upper, alignment)) : this;
    }

    Bounds resized(long lowerBound, long extent) {
        return new Bounds(lowerBound, Math.addExact(lowerBound, extent), Source.EXPLICIT, alignment);
    }

    private Bounds moved(long lowerBy, long upperBy) {
        return new Bounds(Math.addExact(lower, lowerBy), Math.addExact(upper, upperBy), source, alignment);
    }
}
