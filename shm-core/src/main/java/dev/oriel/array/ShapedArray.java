package dev.oriel.array;

import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/**
 * A view of memory as an array of primitives with a {@link Shape}.
 *
 * <p>The accessors are plain loads and stores, and take one to three indices without an array. Each throws
 * {@link RmaException}: {@link ErrorClass#RMA_RANGE} if any index is outside its own dimension, {@link ErrorClass#ARG}
 * if the shape has another number of dimensions, and {@link ErrorClass#TYPE} if the elements have another type. Memory
 * that is closed, read-only or confined to another thread throws as its segment does. With more than three dimensions,
 * index {@link #memory()} with {@link Shape#offset(long...)}.
 *
 * <p>A loop over the accessors is fast only if the JIT compiler inlines them. {@code oriel run} makes it do so; with
 * plain {@code java}, pass {@code -XX:CompileCommand=inline,dev.oriel.array.*::*}. The compiler inlines only so much
 * into one method, so give each sweep a method of its own. A method with long loops can still be slow for its first few
 * hundred calls, until it is compiled as a whole.
 *
 * <p>If you use the Vector API on {@link #memory()}, note that all code in a JVM shares that API's type profiles. Once
 * any code has passed it a heap segment, a loop over a segment that is a method's argument can stay several times
 * slower. To avoid that, either keep the data in Java arrays and use {@code fromArray} and {@code intoArray}, or make a
 * segment for the row inside the method that loops over it, with
 * {@code MemorySegment.ofAddress(address).reinterpret(bytes)}. The compiler then knows the segment's class, but
 * accesses are not checked against this array's bounds or lifetime. In both cases keep the species in a {@code static
 * final} field and the method short: past the compiler's inlining limit, vectors become objects on the heap.
 */
public final class ShapedArray {
    private final MemorySegment memory;
    private final Class<?> type;
    private final Shape shape;

    private ShapedArray(MemorySegment memory, Class<?> type, Shape shape) {
        this.memory = memory;
        this.type = type;
        this.shape = shape;
    }

    /**
     * Returns an array over the start of some memory, which may be native or on the heap and need not be aligned.
     *
     * @throws RmaException {@link ErrorClass#BUFFER} if the memory is too short; {@link ErrorClass#TYPE} unless the
     *     element is a primitive in native byte order; {@link ErrorClass#SIZE} if the size in bytes overflows
     */
    public static ShapedArray of(MemorySegment memory, ValueLayout element, Shape shape) {
        long bytes = byteSize(element, shape);
        if (memory.byteSize() < bytes) {
            throw new RmaException(
                    ErrorClass.BUFFER,
                    describe(element.carrier(), shape) + " needs " + bytes + " bytes, but the memory has "
                            + memory.byteSize());
        }
        return new ShapedArray(memory, element.carrier(), shape);
    }

    /**
     * Returns an array over a new block, which is {@link #memory()}.
     *
     * @throws RmaException as {@link #of} does; and whatever the allocator throws
     */
    public static ShapedArray allocate(SegmentAllocator allocator, ValueLayout element, Shape shape) {
        return of(allocator.allocate(byteSize(element, shape), element.byteAlignment()), element, shape);
    }

    /** Returns the segment that the array was made over. */
    public MemorySegment memory() {
        return memory;
    }

    /** Returns the type of the elements, such as {@code double.class}. */
    public Class<?> elementType() {
        return type;
    }

    /** Returns the bounds. */
    public Shape shape() {
        return shape;
    }

    /** Reads an element of an array of {@code double} with one dimension. */
    public double getDouble(long i) {
        return memoryOf(double.class).getAtIndex(JAVA_DOUBLE_UNALIGNED, shape.offset(i));
    }

    /** Writes an element of an array of {@code double} with one dimension. */
    public void setDouble(long i, double value) {
        memoryOf(double.class).setAtIndex(JAVA_DOUBLE_UNALIGNED, shape.offset(i), value);
    }

    /** Reads an element of an array of {@code double} with two dimensions. */
    public double getDouble(long i, long j) {
        return memoryOf(double.class).getAtIndex(JAVA_DOUBLE_UNALIGNED, shape.offset(i, j));
    }

    /** Writes an element of an array of {@code double} with two dimensions. */
    public void setDouble(long i, long j, double value) {
        memoryOf(double.class).setAtIndex(JAVA_DOUBLE_UNALIGNED, shape.offset(i, j), value);
    }

    /** Reads an element of an array of {@code double} with three dimensions. */
    public double getDouble(long i, long j, long k) {
        return memoryOf(double.class).getAtIndex(JAVA_DOUBLE_UNALIGNED, shape.offset(i, j, k));
    }

    /** Writes an element of an array of {@code double} with three dimensions. */
    public void setDouble(long i, long j, long k, double value) {
        memoryOf(double.class).setAtIndex(JAVA_DOUBLE_UNALIGNED, shape.offset(i, j, k), value);
    }

    /** Reads an element of an array of {@code float} with one dimension. */
    public float getFloat(long i) {
        return memoryOf(float.class).getAtIndex(JAVA_FLOAT_UNALIGNED, shape.offset(i));
    }

    /** Writes an element of an array of {@code float} with one dimension. */
    public void setFloat(long i, float value) {
        memoryOf(float.class).setAtIndex(JAVA_FLOAT_UNALIGNED, shape.offset(i), value);
    }

    /** Reads an element of an array of {@code float} with two dimensions. */
    public float getFloat(long i, long j) {
        return memoryOf(float.class).getAtIndex(JAVA_FLOAT_UNALIGNED, shape.offset(i, j));
    }

    /** Writes an element of an array of {@code float} with two dimensions. */
    public void setFloat(long i, long j, float value) {
        memoryOf(float.class).setAtIndex(JAVA_FLOAT_UNALIGNED, shape.offset(i, j), value);
    }

    /** Reads an element of an array of {@code float} with three dimensions. */
    public float getFloat(long i, long j, long k) {
        return memoryOf(float.class).getAtIndex(JAVA_FLOAT_UNALIGNED, shape.offset(i, j, k));
    }

    /** Writes an element of an array of {@code float} with three dimensions. */
    public void setFloat(long i, long j, long k, float value) {
        memoryOf(float.class).setAtIndex(JAVA_FLOAT_UNALIGNED, shape.offset(i, j, k), value);
    }

    /** Reads an element of an array of {@code long} with one dimension. */
    public long getLong(long i) {
        return memoryOf(long.class).getAtIndex(JAVA_LONG_UNALIGNED, shape.offset(i));
    }

    /** Writes an element of an array of {@code long} with one dimension. */
    public void setLong(long i, long value) {
        memoryOf(long.class).setAtIndex(JAVA_LONG_UNALIGNED, shape.offset(i), value);
    }

    /** Reads an element of an array of {@code long} with two dimensions. */
    public long getLong(long i, long j) {
        return memoryOf(long.class).getAtIndex(JAVA_LONG_UNALIGNED, shape.offset(i, j));
    }

    /** Writes an element of an array of {@code long} with two dimensions. */
    public void setLong(long i, long j, long value) {
        memoryOf(long.class).setAtIndex(JAVA_LONG_UNALIGNED, shape.offset(i, j), value);
    }

    /** Reads an element of an array of {@code long} with three dimensions. */
    public long getLong(long i, long j, long k) {
        return memoryOf(long.class).getAtIndex(JAVA_LONG_UNALIGNED, shape.offset(i, j, k));
    }

    /** Writes an element of an array of {@code long} with three dimensions. */
    public void setLong(long i, long j, long k, long value) {
        memoryOf(long.class).setAtIndex(JAVA_LONG_UNALIGNED, shape.offset(i, j, k), value);
    }

    /** Reads an element of an array of {@code int} with one dimension. */
    public int getInt(long i) {
        return memoryOf(int.class).getAtIndex(JAVA_INT_UNALIGNED, shape.offset(i));
    }

    /** Writes an element of an array of {@code int} with one dimension. */
    public void setInt(long i, int value) {
        memoryOf(int.class).setAtIndex(JAVA_INT_UNALIGNED, shape.offset(i), value);
    }

    /** Reads an element of an array of {@code int} with two dimensions. */
    public int getInt(long i, long j) {
        return memoryOf(int.class).getAtIndex(JAVA_INT_UNALIGNED, shape.offset(i, j));
    }

    /** Writes an element of an array of {@code int} with two dimensions. */
    public void setInt(long i, long j, int value) {
        memoryOf(int.class).setAtIndex(JAVA_INT_UNALIGNED, shape.offset(i, j), value);
    }

    /** Reads an element of an array of {@code int} with three dimensions. */
    public int getInt(long i, long j, long k) {
        return memoryOf(int.class).getAtIndex(JAVA_INT_UNALIGNED, shape.offset(i, j, k));
    }

    /** Writes an element of an array of {@code int} with three dimensions. */
    public void setInt(long i, long j, long k, int value) {
        memoryOf(int.class).setAtIndex(JAVA_INT_UNALIGNED, shape.offset(i, j, k), value);
    }

    /** Reads an element of an array of {@code short} with one dimension. */
    public short getShort(long i) {
        return memoryOf(short.class).getAtIndex(JAVA_SHORT_UNALIGNED, shape.offset(i));
    }

    /** Writes an element of an array of {@code short} with one dimension. */
    public void setShort(long i, short value) {
        memoryOf(short.class).setAtIndex(JAVA_SHORT_UNALIGNED, shape.offset(i), value);
    }

    /** Reads an element of an array of {@code short} with two dimensions. */
    public short getShort(long i, long j) {
        return memoryOf(short.class).getAtIndex(JAVA_SHORT_UNALIGNED, shape.offset(i, j));
    }

    /** Writes an element of an array of {@code short} with two dimensions. */
    public void setShort(long i, long j, short value) {
        memoryOf(short.class).setAtIndex(JAVA_SHORT_UNALIGNED, shape.offset(i, j), value);
    }

    /** Reads an element of an array of {@code short} with three dimensions. */
    public short getShort(long i, long j, long k) {
        return memoryOf(short.class).getAtIndex(JAVA_SHORT_UNALIGNED, shape.offset(i, j, k));
    }

    /** Writes an element of an array of {@code short} with three dimensions. */
    public void setShort(long i, long j, long k, short value) {
        memoryOf(short.class).setAtIndex(JAVA_SHORT_UNALIGNED, shape.offset(i, j, k), value);
    }

    /** Reads an element of an array of {@code char} with one dimension. */
    public char getChar(long i) {
        return memoryOf(char.class).getAtIndex(JAVA_CHAR_UNALIGNED, shape.offset(i));
    }

    /** Writes an element of an array of {@code char} with one dimension. */
    public void setChar(long i, char value) {
        memoryOf(char.class).setAtIndex(JAVA_CHAR_UNALIGNED, shape.offset(i), value);
    }

    /** Reads an element of an array of {@code char} with two dimensions. */
    public char getChar(long i, long j) {
        return memoryOf(char.class).getAtIndex(JAVA_CHAR_UNALIGNED, shape.offset(i, j));
    }

    /** Writes an element of an array of {@code char} with two dimensions. */
    public void setChar(long i, long j, char value) {
        memoryOf(char.class).setAtIndex(JAVA_CHAR_UNALIGNED, shape.offset(i, j), value);
    }

    /** Reads an element of an array of {@code char} with three dimensions. */
    public char getChar(long i, long j, long k) {
        return memoryOf(char.class).getAtIndex(JAVA_CHAR_UNALIGNED, shape.offset(i, j, k));
    }

    /** Writes an element of an array of {@code char} with three dimensions. */
    public void setChar(long i, long j, long k, char value) {
        memoryOf(char.class).setAtIndex(JAVA_CHAR_UNALIGNED, shape.offset(i, j, k), value);
    }

    /** Reads an element of an array of {@code byte} with one dimension. */
    public byte getByte(long i) {
        return memoryOf(byte.class).getAtIndex(JAVA_BYTE, shape.offset(i));
    }

    /** Writes an element of an array of {@code byte} with one dimension. */
    public void setByte(long i, byte value) {
        memoryOf(byte.class).setAtIndex(JAVA_BYTE, shape.offset(i), value);
    }

    /** Reads an element of an array of {@code byte} with two dimensions. */
    public byte getByte(long i, long j) {
        return memoryOf(byte.class).getAtIndex(JAVA_BYTE, shape.offset(i, j));
    }

    /** Writes an element of an array of {@code byte} with two dimensions. */
    public void setByte(long i, long j, byte value) {
        memoryOf(byte.class).setAtIndex(JAVA_BYTE, shape.offset(i, j), value);
    }

    /** Reads an element of an array of {@code byte} with three dimensions. */
    public byte getByte(long i, long j, long k) {
        return memoryOf(byte.class).getAtIndex(JAVA_BYTE, shape.offset(i, j, k));
    }

    /** Writes an element of an array of {@code byte} with three dimensions. */
    public void setByte(long i, long j, long k, byte value) {
        memoryOf(byte.class).setAtIndex(JAVA_BYTE, shape.offset(i, j, k), value);
    }

    /** Reads an element of an array of {@code boolean} with one dimension. */
    public boolean getBoolean(long i) {
        return memoryOf(boolean.class).getAtIndex(JAVA_BOOLEAN, shape.offset(i));
    }

    /** Writes an element of an array of {@code boolean} with one dimension. */
    public void setBoolean(long i, boolean value) {
        memoryOf(boolean.class).setAtIndex(JAVA_BOOLEAN, shape.offset(i), value);
    }

    /** Reads an element of an array of {@code boolean} with two dimensions. */
    public boolean getBoolean(long i, long j) {
        return memoryOf(boolean.class).getAtIndex(JAVA_BOOLEAN, shape.offset(i, j));
    }

    /** Writes an element of an array of {@code boolean} with two dimensions. */
    public void setBoolean(long i, long j, boolean value) {
        memoryOf(boolean.class).setAtIndex(JAVA_BOOLEAN, shape.offset(i, j), value);
    }

    /** Reads an element of an array of {@code boolean} with three dimensions. */
    public boolean getBoolean(long i, long j, long k) {
        return memoryOf(boolean.class).getAtIndex(JAVA_BOOLEAN, shape.offset(i, j, k));
    }

    /** Writes an element of an array of {@code boolean} with three dimensions. */
    public void setBoolean(long i, long j, long k, boolean value) {
        memoryOf(boolean.class).setAtIndex(JAVA_BOOLEAN, shape.offset(i, j, k), value);
    }

    private MemorySegment memoryOf(Class<?> accessed) {
        if (accessed != type) {
            throw new RmaException(ErrorClass.TYPE, "Cannot access " + this + " as " + accessed);
        }
        return memory;
    }

    private static long byteSize(ValueLayout element, Shape shape) {
        if (!element.carrier().isPrimitive() || !element.order().equals(ByteOrder.nativeOrder())) {
            throw new RmaException(
                    ErrorClass.TYPE, "An array's element must be a primitive in native byte order, not " + element);
        }
        if (shape.size() > Long.MAX_VALUE / element.byteSize()) {
            throw new RmaException(
                    ErrorClass.SIZE, "The bytes of " + describe(element.carrier(), shape) + " overflow a long");
        }
        return shape.size() * element.byteSize();
    }

    private static String describe(Class<?> type, Shape shape) {
        return type.getName() + shape;
    }

    /** Returns the type and the bounds, such as {@code double[-1..8, 0..3]}. */
    @Override
    public String toString() {
        return describe(type, shape);
    }
}
