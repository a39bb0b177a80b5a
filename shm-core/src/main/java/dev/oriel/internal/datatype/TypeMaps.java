package dev.oriel.internal.datatype;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** MPI's type constructors. Where one takes a {@code unit}, that is the size in bytes of its strides or offsets. */
public final class TypeMaps {
    private static final int MAX_DEPTH = 32;

    private record Block(TypeMap type, long length) {
        Layout layout() {
            return type.layout.repeated(length, type.extent());
        }

        Bounds bounds() {
            return type.bounds.repeated(length, type.extent());
        }
    }

    private TypeMaps() {}

    /** Returns elements one after the other. */
    public static TypeMap contiguous(long count, TypeMap type) {
        Block block = block(type, count);
        return build("contiguous", () -> derive("contiguous", block.layout(), block.bounds(), type, 1));
    }

    /** Returns equal blocks at one stride. */
    public static TypeMap vector(long count, long blockLength, long stride, long unit, TypeMap type) {
        checkCount(count);
        Block block = block(type, blockLength);
        return build("vector", () -> {
            long step = count > 1 ? Math.multiplyExact(stride, unit) : 0;
            Layout layout = block.layout().repeated(count, step);
            return derive("vector", layout, block.bounds().repeated(count, step), type, 1);
        });
    }

    /** Returns blocks of one type at given offsets. */
    public static TypeMap indexed(long[] blockLengths, long[] offsets, long unit, TypeMap type) {
        TypeMap[] types = new TypeMap[blockLengths.length];
        Arrays.fill(types, type);
        return build("indexed", () -> {
            TypeMap blocks = blocks(blockLengths, offsets, unit, types);
            return derive("indexed", blocks.layout, blocks.bounds, type, 1);
        });
    }

    /** Returns blocks of one type and one length, at offsets in elements. */
    public static TypeMap indexedBlock(long blockLength, long[] offsets, TypeMap type) {
        checkCount(blockLength);
        long[] blockLengths = new long[offsets.length];
        Arrays.fill(blockLengths, blockLength);
        return indexed(blockLengths, offsets, type.extent(), type);
    }

    /** Returns blocks of any types at given byte offsets. */
    public static TypeMap struct(long[] blockLengths, long[] offsets, TypeMap[] types) {
        checkSameLength("block lengths", blockLengths.length, "types", types.length);
        return build("struct", () -> {
            TypeMap blocks = blocks(blockLengths, offsets, 1, types);
            return derive("struct", blocks.layout, blocks.bounds, blocks, 1);
        });
    }

    /** Returns a box in a row-major array. */
    public static TypeMap subarray(long[] sizes, long[] subsizes, long[] starts, TypeMap type) {
        checkSameLength("sizes", sizes.length, "subsizes", subsizes.length);
        checkSameLength("sizes", sizes.length, "starts", starts.length);
        if (sizes.length == 0) {
            throw new RmaException(ErrorClass.ARG, "a subarray needs at least 1 dimension, but has 0");
        }
        return build("subarray", () -> {
            Layout box = type.layout;
            long step = type.extent();
            long offset = 0;
            for (int i = sizes.length - 1; i >= 0; i--) {
                checkDimension(i, sizes[i], subsizes[i], starts[i]);
                box = box.repeated(subsizes[i], step);
                offset = Math.addExact(offset, Math.multiplyExact(starts[i], step));
                step = Math.multiplyExact(step, sizes[i]);
            }
            Layout layout = Layout.sequence(new Layout[] {box}, new long[] {offset});
            return derive("subarray", layout, type.bounds.resized(0, step), type, sizes.length);
        });
    }

    /** Returns the same layout with other bounds. */
    public static TypeMap resized(TypeMap type, long lowerBound, long extent) {
        return build("resized", () -> derive("resized", type.layout, type.bounds.resized(lowerBound, extent), type, 1));
    }

    /** Returns the blocks as an unnamed type that is as deep as its deepest member. */
    private static TypeMap blocks(long[] lengths, long[] offsets, long unit, TypeMap[] types) {
        checkSameLength("block lengths", lengths.length, "displacements", offsets.length);
        Map<Block, Layout> shared = new HashMap<>();
        Layout[] parts = new Layout[lengths.length];
        long[] byteOffsets = new long[lengths.length];
        Bounds bounds = Bounds.NONE;
        Element element = null;
        boolean hasData = false;
        int depth = 0;
        for (int i = 0; i < parts.length; i++) {
            Block block = block(types[i], lengths[i]);
            parts[i] = shared.computeIfAbsent(block, Block::layout);
            byteOffsets[i] = Math.multiplyExact(offsets[i], unit);
            bounds = bounds.union(block.bounds().shifted(byteOffsets[i]));
            depth = Math.max(depth, types[i].depth);
            if (parts[i].size > 0) {
                element = !hasData || element == types[i].element ? types[i].element : null;
                hasData = true;
            }
        }
        return new TypeMap("", Layout.sequence(parts, byteOffsets), bounds, element, depth);
    }

    private static TypeMap derive(String name, Layout layout, Bounds bounds, TypeMap from, int levels) {
        int depth = from.depth + levels;
        if (depth > MAX_DEPTH) {
            throw new RmaException(
                    ErrorClass.TYPE,
                    "this " + name + " type nests " + depth + " levels deep; the limit is " + MAX_DEPTH);
        }
        return new TypeMap(name, layout, bounds.padded(), from.element, depth);
    }

    private static TypeMap build(String name, Supplier<TypeMap> constructor) {
        try {
            return constructor.get();
        } catch (ArithmeticException e) {
            String message = "the size or the offsets of this " + name + " type exceed " + Long.MAX_VALUE + " bytes";
            throw new RmaException(ErrorClass.TYPE, message, e);
        }
    }

    private static Block block(TypeMap type, long length) {
        checkCount(length);
        return new Block(type, length);
    }

    private static void checkCount(long count) {
        if (count < 0) {
            throw TypeMap.negativeCount(count);
        }
    }

    private static void checkDimension(int dimension, long size, long subsize, long start) {
        checkCount(size);
        checkCount(subsize);
        if (start < 0 || start > size - subsize) {
            throw new RmaException(
                    ErrorClass.ARG,
                    subsize + " elements from index " + start + " do not fit dimension " + dimension + " of size "
                            + size);
        }
    }

    private static void checkSameLength(String name, int length, String otherName, int otherLength) {
        if (length != otherLength) {
            throw new RmaException(
                    ErrorClass.ARG, "there are " + length + " " + name + " but " + otherLength + " " + otherName);
        }
    }
}
