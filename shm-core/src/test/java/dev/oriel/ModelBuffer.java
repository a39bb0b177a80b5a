package dev.oriel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.oriel.internal.datatype.TypeMap;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Random;

/** One side of an operation: repeats of a type in memory full of noise, beside the bytes it is expected to hold. */
final class ModelBuffer {
    static final int NATIVE = 0;
    static final int KINDS = 8;

    final TypeMap map;
    final long count;
    final long[] offsets;
    final MemorySegment segment;
    final long offset;
    private final byte[] expected;

    ModelBuffer(Random random, Arena arena, int kind, ModelType type, long count) {
        this.map = type.type().map();
        this.count = count;
        this.offsets = type.bytes(count);
        long margin = random.nextBoolean() ? 16 : random.nextInt(16);
        this.offset = margin - Math.min(0, Arrays.stream(offsets).min().orElse(0));
        long end = offset + Math.max(0, Arrays.stream(offsets).max().orElse(0)) + 1;
        this.segment = allocate(arena, kind, (int) (end / 16 + 2) * 16);
        this.expected = new byte[(int) segment.byteSize()];
        random.nextBytes(expected);
        segment.copyFrom(MemorySegment.ofArray(expected));
    }

    /** Returns native memory or one of the seven types of array, of a multiple of 8 bytes. */
    static MemorySegment allocate(Arena arena, int kind, int bytes) {
        return switch (kind) {
            case NATIVE -> arena.allocate(bytes, 16);
            case 1 -> MemorySegment.ofArray(new byte[bytes]);
            case 2 -> MemorySegment.ofArray(new double[bytes / 8]);
            case 3 -> MemorySegment.ofArray(new long[bytes / 8]);
            case 4 -> MemorySegment.ofArray(new int[bytes / 4]);
            case 5 -> MemorySegment.ofArray(new float[bytes / 4]);
            case 6 -> MemorySegment.ofArray(new short[bytes / 2]);
            default -> MemorySegment.ofArray(new char[bytes / 2]);
        };
    }

    long address() {
        return segment.address() + offset;
    }

    ModelBuffer fill(Random random, ModelElement element) {
        expect(element.randomData(random, offsets.length));
        segment.copyFrom(MemorySegment.ofArray(expected));
        return this;
    }

    /** The expected data, packed. */
    byte[] data() {
        byte[] data = new byte[offsets.length];
        for (int i = 0; i < data.length; i++) {
            data[i] = expected[(int) (offset + offsets[i])];
        }
        return data;
    }

    void expect(byte[] data) {
        for (int i = 0; i < data.length; i++) {
            expected[(int) (offset + offsets[i])] = data[i];
        }
    }

    /** Whether every byte, in the gaps and margins too, is as expected. */
    boolean isAsExpected() {
        return Arrays.equals(segment.toArray(JAVA_BYTE), expected);
    }
}
