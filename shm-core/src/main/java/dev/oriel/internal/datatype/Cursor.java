package dev.oriel.internal.datatype;

import org.jspecify.annotations.Nullable;

/** A reusable position in repeats of a layout. It moves through the data in order, one strided run after another. */
public final class Cursor {
    private final Pieces pieces = new Pieces();

    private Layout root = Layout.EMPTY;
    private long rootsLeft;
    private long rootBase;
    private long rootStep;
    private boolean byElement;

    // The path from the root to the current run: each node, its base offset, and the index of its next part.
    private Layout[] nodes = {};
    private long[] bases = {};
    private long[] nextParts = {};
    private int depth;

    // The current run: where its current block starts, how much of that is used up, and the blocks left with it.
    private long block;
    private long used;
    private long length;
    private long stride;
    private long repeats;
    private @Nullable Element element;

    /** Starts at the first byte of {@code count} repeats of a type that lies at {@code base}. */
    public Cursor overBytes(TypeMap type, long count, long base) {
        return start(type.layout, count, type.extent(), base, false);
    }

    /** Starts at the first byte of a layout that lies at 0. */
    Cursor overBytes(Layout layout) {
        return start(layout, 1, 0, 0, false);
    }

    /** Starts a walk whose blocks are stretches of one {@link #element()} type, wherever they lie in memory. */
    Cursor overElements(TypeMap type, long count) {
        return start(type.layout, count, 0, 0, true);
    }

    /** Starts at the first of some contiguous bytes. */
    public Cursor overBlock(long base, long bytes) {
        rootsLeft = 0;
        depth = 0;
        setRun(base, bytes, bytes, 1);
        return this;
    }

    public boolean hasMore() {
        return repeats > 0;
    }

    public long position() {
        return block + used;
    }

    /** The bytes from the position to the end of its block. */
    public long available() {
        return length - used;
    }

    public long length() {
        return length;
    }

    long stride() {
        return stride;
    }

    long repeats() {
        return repeats;
    }

    @Nullable
    Element element() {
        return element;
    }

    /** How many pieces of a size, at most {@link #available()}, follow each other here at one stride. */
    public long pieces(long size) {
        return size == length ? repeats : available() / size;
    }

    /** The distance between those pieces. */
    public long pieceStride(long size) {
        return size == length ? stride : size;
    }

    /**
     * How many pieces of a size follow each other here as the blocks of a list, at no common stride. It is 0 unless the
     * position is at the start of such a block.
     */
    public int listed(long size) {
        if (depth == 0 || size != length || !nodes[depth - 1].isList) {
            return 0;
        }
        return (int) (nodes[depth - 1].count - nextParts[depth - 1]) + 1;
    }

    /** Describes the next pieces of a size, listed or at one stride, in an object that this cursor reuses. */
    public Pieces next(long size) {
        if (listed(size) == 0) {
            return pieces.strided(position(), pieceStride(size), pieces(size));
        }
        long[] offsets = nodes[depth - 1].offsets();
        int current = (int) nextParts[depth - 1] - 1;
        return pieces.listed(block - offsets[current], offsets, current);
    }

    /** Moves past some of the pieces that {@link #next} has described. */
    public void skipNext(long size, int count) {
        if (listed(size) == 0) {
            skip(size, count);
        } else {
            nextParts[depth - 1] += count - 1;
            nextRun();
        }
    }

    /** Moves past some of the pieces at one stride. */
    public void skip(long size, long count) {
        long blocks = count;
        if (size != length) {
            used += size * count;
            if (used < length) {
                return;
            }
            used = 0;
            blocks = 1;
        }
        block += blocks * stride;
        repeats -= blocks;
        if (repeats == 0) {
            nextRun();
        }
    }

    /** Drops what is left of the current run. */
    void nextRun() {
        while (depth > 0 || rootsLeft > 0) {
            if (depth == 0) {
                long base = rootBase;
                rootBase += rootStep;
                rootsLeft--;
                if (enter(root, base)) {
                    return;
                }
            } else {
                int top = depth - 1;
                Layout node = nodes[top];
                long index = nextParts[top]++;
                if (index == node.count) {
                    depth--;
                } else if (enter(node.part(index), bases[top] + node.offset(index))) {
                    return;
                }
            }
        }
        repeats = 0;
    }

    private Cursor start(Layout layout, long count, long step, long base, boolean elements) {
        Layout.Run run = layout.run;
        if (!elements && run != null && count > 0 && (count == 1 || run.repeats() == 1)) {
            // The usual case: all repeats together are one run.
            rootsLeft = 0;
            depth = 0;
            if (count == 1) {
                setRun(base + run.offset(), run.length(), run.stride(), run.repeats());
            } else if (step == run.length()) {
                setRun(base + run.offset(), step * count, step * count, 1);
            } else {
                setRun(base + run.offset(), run.length(), step, count);
            }
            return this;
        }
        if (nodes.length < layout.height) {
            nodes = new Layout[layout.height];
            bases = new long[layout.height];
            nextParts = new long[layout.height];
        }
        root = layout;
        rootsLeft = layout.size == 0 ? 0 : count;
        rootBase = base;
        rootStep = step;
        byElement = elements;
        depth = 0;
        nextRun();
        return this;
    }

    /** Makes the node the current run if it is one, and otherwise descends into it. */
    private boolean enter(Layout node, long base) {
        Layout.Run run = node.run;
        if (byElement && node.uniform != null) {
            element = node.uniform;
            setRun(0, node.size, node.size, 1);
            return true;
        }
        if (!byElement && run != null) {
            setRun(base + run.offset(), run.length(), run.stride(), run.repeats());
            return true;
        }
        nodes[depth] = node;
        bases[depth] = base;
        nextParts[depth++] = 0;
        return false;
    }

    private void setRun(long start, long blockLength, long blockStride, long blocks) {
        block = start;
        used = 0;
        length = blockLength;
        stride = blockStride;
        repeats = blocks;
    }
}
