package dev.oriel.internal.wait;

import dev.oriel.internal.sys.Memory;

/** Lends the stress cases what {@link Bell} and {@link Wait} keep to their package. */
public final class WaitInternals {
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    private WaitInternals() {}

    public static int arm(long bell) {
        return Bell.arm(bell);
    }

    /** Rewrites the {@code timespec} that every sleep of this JVM without a deadline uses. */
    public static void setSlice(long nanos) {
        Memory.putLong(Wait.SLICE, nanos / NANOS_PER_SECOND);
        Memory.putLong(Wait.SLICE + Long.BYTES, nanos % NANOS_PER_SECOND);
    }
}
