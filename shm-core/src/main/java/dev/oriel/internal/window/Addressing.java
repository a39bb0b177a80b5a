package dev.oriel.internal.window;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.job.Opening;
import dev.oriel.internal.sync.WindowOpeners;
import dev.oriel.internal.sync.WindowScope;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;

/**
 * Turns a target and a displacement into an address, or refuses them. Only the fast path for single primitive values,
 * which checks against {@link Part#wordLimit}, bypasses it.
 */
public final class Addressing {
    /** The target on which every operation succeeds and does nothing. No slip in rank arithmetic gives it. */
    public static final int PROC_NULL = Integer.MIN_VALUE;

    private final WindowScope scope;
    private final WindowOpeners openers;
    private final @Nullable Regions regions;

    Addressing(WindowScope scope, @Nullable Regions regions) {
        this.scope = scope;
        openers = scope.openers();
        this.regions = regions;
    }

    /**
     * Returns the address of the displacement, if the bytes from {@code first} to {@code end} around it are exposed.
     */
    long locate(Part part, long disp, long first, long end) {
        long offset = disp * part.dispUnit;
        if (disp >= 0 && disp <= part.quickLimit && first >= -offset && end <= part.bytes - offset) {
            return part.address + offset;
        }
        try {
            return (long) OutOfLine.locateWithCare.invokeExact(this, part, disp, first, end);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }

    /**
     * Keeps the careful path from being inlined. Once a program had used a dynamic window, it would otherwise swell
     * every operation past the size that the JIT inlines, on all other windows too.
     */
    private static final class OutOfLine {
        /** Not final: the JIT cannot inline through a handle that is no constant. */
        static MethodHandle locateWithCare = find();

        private static MethodHandle find() {
            MethodType type = MethodType.methodType(long.class, Part.class, long.class, long.class, long.class);
            try {
                return MethodHandles.lookup().findVirtual(Addressing.class, "locateWithCare", type);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("locateWithCare is missing", e);
            }
        }
    }

    long locateWithCare(Part part, long disp, long first, long end) {
        if (disp < 0 && regions == null) {
            throw new RmaException(ErrorClass.DISP, "Displacement " + disp + " is negative; the first is 0");
        }
        if (first == end) {
            return part.address;
        }
        long limit = regions == null ? part.bytes : WindowLayout.MAX_BYTES;
        long offset = disp * part.dispUnit;
        boolean overflows = Math.multiplyHigh(disp, part.dispUnit) != 0 || offset < 0;
        if (overflows || first < -offset || end > limit - offset) {
            throw outOfRange(part, disp, first, end);
        }
        if (part.dirty != null) {
            part.dirty.countTraffic(end - first);
        } else if (part.quickLimit < 0
                && Opening.state(openers.opening(part.rank)) != 0) { // a dead rank's memory stays
            throw scope.job().failures().memoryGone(part.rank, openers.ofOpening(part.rank));
        }
        return (regions == null ? part.address : regions.base(part, offset + first, offset + end)) + offset;
    }

    private RmaException outOfRange(Part part, long disp, long first, long end) {
        String access = "The " + (end - first) + " bytes at displacement " + disp
                + (first == 0 ? "" : " plus " + first + " bytes");
        return new RmaException(
                ErrorClass.RMA_RANGE,
                regions != null
                        ? access + " are not attached at rank " + part.rank
                        : access + " (unit " + part.dispUnit + ") lie outside rank " + part.rank + "'s part of "
                                + part.bytes + " bytes");
    }

    /** As {@link #locate}, for memory that ordered accesses can be made to. */
    long locateAligned(Part part, long disp, long bytes) {
        long address = locate(part, disp, 0, bytes);
        if (address % Long.BYTES != 0) {
            throw new RmaException(
                    ErrorClass.DISP,
                    "Displacement " + disp + " at rank " + part.rank + " lies " + address % Long.BYTES
                            + " bytes past a multiple of 8, but this call needs an aligned word");
        }
        return address;
    }
}
