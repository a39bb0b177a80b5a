package dev.oriel.internal.datatype;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Where a datatype's bytes lie, in the order in which they are sent: an immutable tree whose nodes are a leaf, a repeat
 * of one part at a stride, or a sequence of parts at given offsets. Only the root can be empty.
 *
 * <p>Each node knows whether all of its bytes form one strided {@link Run}, and whether they are all of one element
 * type. A {@link Cursor} descends no further than it must, so a regular layout of any size is one step.
 *
 * <p>The factories throw {@link ArithmeticException} on overflow.
 */
final class Layout {
    /** Blocks of one length at one stride. Blocks that follow each other without a gap are always one block. */
    record Run(long offset, long length, long stride, long repeats) {
        static Run of(long offset, long length, long stride, long repeats) {
            boolean oneBlock = repeats == 1 || stride == length;
            return oneBlock
                    ? new Run(offset, length * repeats, length * repeats, 1)
                    : new Run(offset, length, stride, repeats);
        }

        /** Returns {@code count} copies of this run, {@code step} bytes apart, if they form one run. */
        @Nullable
        Run repeated(long count, long step) {
            if (repeats == 1) {
                return of(offset, length, step, count);
            }
            boolean continues = step - stride == stride * (repeats - 1);
            return continues ? of(offset, length, stride, repeats * count) : null;
        }

        /** Returns this run and then {@code next}, moved by {@code shift}, if they form one run. */
        @Nullable
        Run followedBy(Run next, long shift) {
            long step = next.offset + shift - (offset + stride * (repeats - 1));
            if (repeats == 1 && next.repeats == 1 && step == length) {
                return of(offset, length + next.length, 0, 1);
            }
            boolean continues = length == next.length
                    && (repeats == 1 || stride == step)
                    && (next.repeats == 1 || next.stride == step);
            return continues ? of(offset, length, step, repeats + next.repeats) : null;
        }
    }

    private static final Layout[] NO_PARTS = {};
    private static final long[] NO_OFFSETS = {};

    static final Layout EMPTY = new Layout(0, 0, 0, null, null, NO_PARTS, NO_OFFSETS, 0, 0);

    /** Bytes of data. */
    final long size;

    /** The offset of the lowest byte. */
    final long first;

    /** The offset just past the highest byte. */
    final long end;

    /** The type of all leaves, or null if they differ. */
    final @Nullable Element uniform;

    /** All the bytes as one run, or null if they are not that regular. */
    final @Nullable Run run;

    /** The number of parts. */
    final long count;

    /** The distance between the parts of a repeat. */
    final long stride;

    /** Whether this is a sequence of one gapless part, as an indexed type with equal blocks is. */
    final boolean isList;

    /** The number of levels below this node. */
    final int height;

    private final Layout[] parts;
    private final long[] offsets;

    private Layout(
            long size,
            long first,
            long end,
            @Nullable Element uniform,
            @Nullable Run run,
            Layout[] parts,
            long[] offsets,
            long count,
            long stride) {
        this.size = size;
        this.first = first;
        this.end = end;
        this.uniform = uniform;
        this.run = run;
        this.parts = parts;
        this.offsets = offsets;
        this.count = count;
        this.stride = stride;
        int levels = 0;
        boolean alike = parts.length > 1 && parts[0].isOneBlock();
        for (Layout part : parts) {
            levels = Math.max(levels, part.height + 1);
            alike &= part == parts[0];
        }
        this.isList = alike;
        this.height = levels;
        if (end - first < 0) {
            throw new ArithmeticException("span overflows");
        }
    }

    static Layout leaf(Element element) {
        Run run = Run.of(0, element.size, 0, 1);
        return new Layout(element.size, 0, element.size, element, run, NO_PARTS, NO_OFFSETS, 0, 0);
    }

    /** Returns parts at the given offsets; empty ones are left out. */
    static Layout sequence(Layout[] parts, long[] offsets) {
        Layout[] kept = new Layout[parts.length];
        long[] keptOffsets = new long[parts.length];
        int count = 0;
        for (int i = 0; i < parts.length; i++) {
            if (parts[i].size > 0) {
                kept[count] = parts[i];
                keptOffsets[count++] = offsets[i];
            }
        }
        return count == 0 ? EMPTY : summarize(Arrays.copyOf(kept, count), Arrays.copyOf(keptOffsets, count));
    }

    private static Layout summarize(Layout[] parts, long[] offsets) {
        long size = 0;
        long first = Long.MAX_VALUE;
        long end = Long.MIN_VALUE;
        Element uniform = parts[0].uniform;
        Run run = null;
        for (int i = 0; i < parts.length; i++) {
            Layout part = parts[i];
            size = Math.addExact(size, part.size);
            first = Math.min(first, Math.addExact(offsets[i], part.first));
            end = Math.max(end, Math.addExact(offsets[i], part.end));
            uniform = part.uniform == uniform ? uniform : null;
            Run next = part.run;
            if (i == 0 && next != null) {
                run = new Run(next.offset() + offsets[0], next.length(), next.stride(), next.repeats());
            } else {
                run = run == null || next == null ? null : run.followedBy(next, offsets[i]);
            }
        }
        return new Layout(size, first, end, uniform, run, parts, offsets, parts.length, 0);
    }

    /** Returns {@code times} copies of this layout, {@code step} bytes apart. */
    Layout repeated(long times, long step) {
        if (times == 0 || size == 0) {
            return EMPTY;
        }
        if (times == 1) {
            return this;
        }
        long reach = Math.multiplyExact(times - 1, step);
        return new Layout(
                Math.multiplyExact(size, times),
                Math.addExact(first, Math.min(reach, 0)),
                Math.addExact(end, Math.max(reach, 0)),
                uniform,
                run == null ? null : run.repeated(times, step),
                new Layout[] {this},
                NO_OFFSETS,
                times,
                step);
    }

    /** Whether the bytes lie in order and without gaps. */
    boolean isOneBlock() {
        return run != null && run.repeats() == 1;
    }

    /** Whether all parts are the same layout. */
    boolean isRepeat() {
        return parts.length == 1;
    }

    /** The distance from the lowest byte to just past the highest. */
    long span() {
        return end - first;
    }

    Layout part(long index) {
        return parts[isRepeat() ? 0 : (int) index];
    }

    /** Returns where the parts of a sequence lie. The caller must not change the array. */
    long[] offsets() {
        return offsets;
    }

    long offset(long index) {
        return offsets.length == 0 ? index * stride : offsets[(int) index];
    }
}
