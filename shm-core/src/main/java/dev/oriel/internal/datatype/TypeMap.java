package dev.oriel.internal.datatype;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import org.jspecify.annotations.Nullable;

/** A compiled datatype: its layout, its bounds, and what is known about repeats of it overlapping. */
public final class TypeMap {
    final Layout layout;
    final Bounds bounds;

    /** The one predefined type that this is built from, or null if there are several. */
    public final @Nullable Element element;

    /** How many constructors deep this type is. */
    final int depth;

    private final String name;
    private final long size;
    private final long extent;
    private final boolean oneBlock;

    // Overlap is monotonic in the count, so two numbers hold all verdicts. A race can only forget one.
    private volatile long disjointUpTo;
    private volatile long overlapsAbove = Long.MAX_VALUE;

    TypeMap(String name, Layout layout, Bounds bounds, @Nullable Element element, int depth) {
        this.name = name;
        this.layout = layout;
        this.bounds = bounds;
        this.element = element;
        this.depth = depth;
        this.size = layout.size;
        this.extent = Math.subtractExact(bounds.upper(), bounds.lower());
        this.oneBlock = layout.isOneBlock();
    }

    /** Returns a predefined type. A pair is laid out as a struct of its value and its index, and matches one. */
    public static TypeMap of(Element element) {
        Layout layout = Layout.leaf(element);
        int alignment = element.component().size;
        if (element.family == Element.Family.PAIR) {
            Layout[] members = {Layout.leaf(element.component()), Layout.leaf(Element.INT)};
            layout = Layout.sequence(members, new long[] {0, element.indexOffset()});
            alignment = element.indexOffset();
        }
        Bounds bounds = new Bounds(0, layout.end, Bounds.Source.DATA, alignment).padded();
        return new TypeMap(element.name(), layout, bounds, element, 0);
    }

    /** Returns the bytes of data in one repeat. */
    public long size() {
        return size;
    }

    /** Returns the distance between repeats. */
    public long extent() {
        return extent;
    }

    /** Returns the offset at which the extent begins. */
    public long lowerBound() {
        return bounds.lower();
    }

    /** Returns whether this is a predefined type. */
    public boolean isPredefined() {
        return depth == 0;
    }

    /** Returns the offset of the lowest byte that {@code count} repeats touch, or 0 if they touch none. */
    public long firstByte(long count) {
        return bytes(count) == 0 ? 0 : add(layout.first, Math.min(multiply(count - 1, extent, count), 0), count);
    }

    /** Returns the offset just past the highest byte that {@code count} repeats touch, or 0 if they touch none. */
    public long endByte(long count) {
        return bytes(count) == 0 ? 0 : add(layout.end, Math.max(multiply(count - 1, extent, count), 0), count);
    }

    /** Shows the visitor the strided runs of {@code count} repeats. */
    public void forEachRun(long count, RunVisitor visitor) {
        if (bytes(count) == 0) {
            return;
        }
        try (Workspace workspace = Workspace.borrow()) {
            Cursor cursor = workspace.target.overBytes(this, count, 0);
            while (cursor.hasMore()) {
                visitor.visit(cursor.position(), cursor.length(), cursor.stride(), cursor.repeats());
                cursor.nextRun();
            }
        }
    }

    @Override
    public String toString() {
        if (isPredefined()) {
            return name;
        }
        return name + " of " + (element == null ? "mixed elements" : element) + " (size " + size + ", extent " + extent
                + ")";
    }

    /** Returns the bytes of data in {@code count} repeats. */
    public long bytes(long count) {
        if (count < 0) {
            throw negativeCount(count);
        }
        return multiply(count, size, count);
    }

    /** Whether {@code count} repeats lie in order and without gaps, from {@code layout.first} on. */
    public boolean isOneBlock(long count) {
        return oneBlock && (extent == size || count == 1);
    }

    /** Returns the predefined type that this is. */
    public Element predefined() {
        if (element == null || !isPredefined()) {
            throw new RmaException(ErrorClass.TYPE, "this call takes a predefined type, not " + this);
        }
        return element;
    }

    /** Refuses {@code count} repeats as the receiving side if they would write some byte twice. */
    void checkWritable(long count) {
        if (count > disjointUpTo) {
            examine(count);
        }
    }

    private void examine(long count) {
        if (count <= overlapsAbove) {
            // Repeats that keep clear of each other overlap only if one of them does.
            boolean apart = Math.abs(extent) >= layout.span();
            if (!overlaps(apart ? 1 : count)) {
                disjointUpTo = apart ? Long.MAX_VALUE : count;
                return;
            }
            overlapsAbove = apart ? 0 : count - 1;
        }
        throw new RmaException(ErrorClass.TYPE, "the receiving layout, " + count + " of " + this + ", overlaps itself");
    }

    private boolean overlaps(long count) {
        try {
            return Overlap.within(layout.repeated(count, extent));
        } catch (ArithmeticException e) {
            throw tooLarge(count);
        }
    }

    private long multiply(long a, long b, long count) {
        long product = a * b;
        if (Math.multiplyHigh(a, b) != product >> (Long.SIZE - 1)) {
            throw tooLarge(count);
        }
        return product;
    }

    private long add(long a, long b, long count) {
        long sum = a + b;
        if (((a ^ sum) & (b ^ sum)) < 0) {
            throw tooLarge(count);
        }
        return sum;
    }

    private RmaException tooLarge(long count) {
        return new RmaException(
                ErrorClass.RMA_RANGE, count + " of " + this + " reach past " + Long.MAX_VALUE + " bytes");
    }

    public static RmaException negativeCount(long count) {
        return new RmaException(ErrorClass.COUNT, "a count or length must be at least 0, but is " + count);
    }

    /** Returns the offset of the first byte of data in one element. */
    public long start() {
        return layout.first;
    }
}
