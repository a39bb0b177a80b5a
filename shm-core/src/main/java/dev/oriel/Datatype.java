package dev.oriel;

import dev.oriel.internal.datatype.Element;
import dev.oriel.internal.datatype.TypeMap;
import dev.oriel.internal.datatype.TypeMaps;
import java.util.Arrays;

/**
 * A sequence of elements and where each lies in memory. Datatypes are immutable, can be shared between threads, and
 * need no commit and no free. All methods are local and never block.
 *
 * <p>The two sides of an operation may lay their elements out differently, but the sequences of elements must match
 * ({@link ErrorClass#TYPE}), and the receiving side may be longer but not shorter ({@link ErrorClass#TRUNCATE}).
 * Repeats of a type lie one {@linkplain #extent() extent} apart. Gaps and padding are never written. Elements are in
 * the machine's byte order, and need not be aligned. A side that has no elements matches any other, so an operation on
 * zero elements succeeds whatever its datatypes.
 *
 * <p>As in MPI, every extent is padded to the alignment of the widest element, unless {@link #resized} or {@link
 * #subarray} has set it.
 *
 * <p>A layout that is written may not overlap itself ({@link ErrorClass#TYPE}). An irregular layout of more than a
 * million blocks is examined only that far; if it overlaps later on, the data in the overlap is undefined.
 *
 * <p>Types nest up to 32 levels deep, where a subarray counts one level for each dimension. Each factory throws an
 * {@link RmaException}: {@link ErrorClass#COUNT} for a negative count or block length, {@link ErrorClass#ARG} for
 * arrays that do not fit together, and {@link ErrorClass#TYPE} for deeper nesting or for a size or an offset that does
 * not fit a {@code long}.
 */
public final class Datatype {
    /** A raw byte: it takes bitwise operations and no arithmetic. For Java's {@code byte} see {@link #INT8}. */
    public static final Datatype BYTE = new Datatype(TypeMap.of(Element.BYTE));

    /** A signed 8-bit integer, Java's {@code byte}. */
    public static final Datatype INT8 = new Datatype(TypeMap.of(Element.INT8));

    /** A signed 16-bit integer. */
    public static final Datatype SHORT = new Datatype(TypeMap.of(Element.SHORT));

    /** A signed 32-bit integer. */
    public static final Datatype INT = new Datatype(TypeMap.of(Element.INT));

    /** A signed 64-bit integer. */
    public static final Datatype LONG = new Datatype(TypeMap.of(Element.LONG));

    /** An unsigned 8-bit integer. */
    public static final Datatype UINT8 = new Datatype(TypeMap.of(Element.UINT8));

    /** An unsigned 16-bit integer. */
    public static final Datatype UINT16 = new Datatype(TypeMap.of(Element.UINT16));

    /** An unsigned 32-bit integer. */
    public static final Datatype UINT32 = new Datatype(TypeMap.of(Element.UINT32));

    /** An unsigned 64-bit integer. */
    public static final Datatype UINT64 = new Datatype(TypeMap.of(Element.UINT64));

    /**
     * Java's 16-bit {@code char} as text: it takes neither arithmetic nor compare-and-swap. For those see
     * {@link #UINT16}.
     */
    public static final Datatype CHAR = new Datatype(TypeMap.of(Element.CHAR));

    /** A truth value in one byte. */
    public static final Datatype BOOLEAN = new Datatype(TypeMap.of(Element.BOOLEAN));

    /** A 32-bit floating-point number. */
    public static final Datatype FLOAT = new Datatype(TypeMap.of(Element.FLOAT));

    /** A 64-bit floating-point number. */
    public static final Datatype DOUBLE = new Datatype(TypeMap.of(Element.DOUBLE));

    /** A complex number of two floats, the real part first. */
    public static final Datatype FLOAT_COMPLEX = new Datatype(TypeMap.of(Element.FLOAT_COMPLEX));

    /** A complex number of two doubles, the real part first. */
    public static final Datatype DOUBLE_COMPLEX = new Datatype(TypeMap.of(Element.DOUBLE_COMPLEX));

    /** A float value with an int index at byte 4. */
    public static final Datatype FLOAT_INT = new Datatype(TypeMap.of(Element.FLOAT_INT));

    /** A double value with an int index at byte 8: size 12, extent 16. */
    public static final Datatype DOUBLE_INT = new Datatype(TypeMap.of(Element.DOUBLE_INT));

    /** A long value with an int index at byte 8: size 12, extent 16. */
    public static final Datatype LONG_INT = new Datatype(TypeMap.of(Element.LONG_INT));

    /** An int value with an int index at byte 4. */
    public static final Datatype INT_INT = new Datatype(TypeMap.of(Element.INT_INT));

    /** A short value with an int index at byte 4: size 6, extent 8. */
    public static final Datatype SHORT_INT = new Datatype(TypeMap.of(Element.SHORT_INT));

    private final TypeMap map;

    private Datatype(TypeMap map) {
        this.map = map;
    }

    /** Returns {@code count} elements, one after the other. */
    public static Datatype contiguous(long count, Datatype element) {
        return new Datatype(TypeMaps.contiguous(count, element.map));
    }

    /**
     * Returns {@code count} blocks of {@code blockLength} elements, whose starts lie {@code stride} elements apart. The
     * stride may be negative. A column of a row-major matrix is {@code vector(rows, 1, columns, element)}.
     */
    public static Datatype vector(long count, long blockLength, long stride, Datatype element) {
        return new Datatype(TypeMaps.vector(count, blockLength, stride, element.extent(), element.map));
    }

    /** Returns a {@linkplain #vector vector} whose stride is given in bytes. */
    public static Datatype hvector(long count, long blockLength, long strideBytes, Datatype element) {
        return new Datatype(TypeMaps.vector(count, blockLength, strideBytes, 1, element.map));
    }

    /** Returns blocks of {@code blockLengths[i]} elements that start {@code displacements[i]} elements in. */
    public static Datatype indexed(long[] blockLengths, long[] displacements, Datatype element) {
        return new Datatype(TypeMaps.indexed(blockLengths, displacements, element.extent(), element.map));
    }

    /**
     * Returns blocks of {@code blockLength} elements that start {@code displacements[i]} elements in. With a length of
     * 1 it picks the elements that have these indices.
     */
    public static Datatype indexedBlock(long blockLength, long[] displacements, Datatype element) {
        return new Datatype(TypeMaps.indexedBlock(blockLength, displacements, element.map));
    }

    /** As {@link #indexedBlock(long, long[], Datatype)}, with {@code int} displacements. */
    public static Datatype indexedBlock(long blockLength, int[] displacements, Datatype element) {
        return indexedBlock(
                blockLength, Arrays.stream(displacements).asLongStream().toArray(), element);
    }

    /** Returns an {@linkplain #indexed indexed} type whose displacements are given in bytes. */
    public static Datatype hindexed(long[] blockLengths, long[] byteDisplacements, Datatype element) {
        return new Datatype(TypeMaps.indexed(blockLengths, byteDisplacements, 1, element.map));
    }

    /**
     * Returns the box of {@code subsizes} elements at {@code starts} in a row-major array of {@code sizes} elements:
     * the last dimension varies fastest. For a column-major array, reverse all three. The extent is the whole array's.
     */
    public static Datatype subarray(long[] sizes, long[] subsizes, long[] starts, Datatype element) {
        return new Datatype(TypeMaps.subarray(sizes, subsizes, starts, element.map));
    }

    /**
     * Returns blocks of {@code blockLengths[i]} elements of {@code types[i]} at {@code byteDisplacements[i]}. As in C,
     * the extent is padded to the alignment of the widest member. If some members are or contain {@linkplain #resized
     * resized} types or subarrays, their bounds alone give the extent, without padding.
     */
    public static Datatype struct(long[] blockLengths, long[] byteDisplacements, Datatype[] types) {
        TypeMap[] maps = Arrays.stream(types).map(Datatype::map).toArray(TypeMap[]::new);
        return new Datatype(TypeMaps.struct(blockLengths, byteDisplacements, maps));
    }

    /**
     * Returns a type with the same elements in the same places, but other bounds, in bytes. A matrix column resized to
     * the extent of one element repeats as the next column, which transposes.
     */
    public static Datatype resized(Datatype type, long lowerBound, long extent) {
        return new Datatype(TypeMaps.resized(type.map, lowerBound, extent));
    }

    /** Returns the number of bytes of data, without gaps and padding. */
    public long size() {
        return map.size();
    }

    /** Returns the distance in bytes from one repeat of this type to the next. */
    public long extent() {
        return map.extent();
    }

    /** Returns the offset in bytes at which the extent begins. */
    public long lowerBound() {
        return map.lowerBound();
    }

    /** Returns a short description for messages. */
    @Override
    public String toString() {
        return map.toString();
    }

    TypeMap map() {
        return map;
    }
}
