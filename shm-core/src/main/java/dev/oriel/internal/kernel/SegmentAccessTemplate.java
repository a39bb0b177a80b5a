package dev.oriel.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.oriel.internal.datatype.Pieces;
import dev.oriel.internal.sys.Memmove;
import dev.oriel.internal.sys.Memory;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;

/** A {@linkplain Templates template}, copied for each kind of segment. */
final class SegmentAccessTemplate extends SegmentAccess {
    private static final Class<? extends MemorySegment> KIND = Templates.constant(MethodHandles.lookup(), 0);

    @Override
    long load(MemorySegment segment, long offset, int width) {
        MemorySegment known = KIND.cast(segment);
        return switch (width) {
            case Long.BYTES -> known.get(JAVA_LONG_UNALIGNED, offset);
            case Integer.BYTES -> known.get(JAVA_INT_UNALIGNED, offset);
            case Short.BYTES -> known.get(JAVA_SHORT_UNALIGNED, offset);
            default -> known.get(JAVA_BYTE, offset);
        };
    }

    @Override
    void store(MemorySegment segment, long offset, int width, long word) {
        MemorySegment known = KIND.cast(segment);
        switch (width) {
            case Long.BYTES -> known.set(JAVA_LONG_UNALIGNED, offset, word);
            case Integer.BYTES -> known.set(JAVA_INT_UNALIGNED, offset, (int) word);
            case Short.BYTES -> known.set(JAVA_SHORT_UNALIGNED, offset, (short) word);
            default -> known.set(JAVA_BYTE, offset, (byte) word);
        }
    }

    @Override
    void put(long address, MemorySegment segment, long offset, long bytes) {
        if (bytes == Long.BYTES) {
            Memory.putLong(address, KIND.cast(segment).get(JAVA_LONG_UNALIGNED, offset));
        } else if (KIND == SegmentKind.NATIVE && bytes >= Memmove.MIN_BYTES) {
            Memmove.put(address, KIND.cast(segment), offset, bytes);
        } else {
            MemorySegment.copy(KIND.cast(segment), offset, Memory.ALL, address, bytes);
        }
    }

    @Override
    void get(long address, MemorySegment segment, long offset, long bytes) {
        if (bytes == Long.BYTES) {
            KIND.cast(segment).set(JAVA_LONG_UNALIGNED, offset, Memory.getLong(address));
        } else if (KIND == SegmentKind.NATIVE && bytes >= Memmove.MIN_BYTES) {
            Memmove.get(address, KIND.cast(segment), offset, bytes);
        } else {
            MemorySegment.copy(Memory.ALL, address, KIND.cast(segment), offset, bytes);
        }
    }

    @Override
    void putPieces(Pieces addresses, MemorySegment segment, Pieces offsets, long bytes, int count) {
        MemorySegment known = KIND.cast(segment);
        if (bytes == Long.BYTES) {
            for (int i = 0; i < count; i++) {
                Memory.putLong(addresses.position(i), known.get(JAVA_LONG_UNALIGNED, offsets.position(i)));
            }
        } else if (bytes == Integer.BYTES) {
            for (int i = 0; i < count; i++) {
                Memory.putInt(addresses.position(i), known.get(JAVA_INT_UNALIGNED, offsets.position(i)));
            }
        } else {
            for (int i = 0; i < count; i++) {
                put(addresses.position(i), segment, offsets.position(i), bytes);
            }
        }
    }

    @Override
    void getPieces(Pieces addresses, MemorySegment segment, Pieces offsets, long bytes, int count) {
        MemorySegment known = KIND.cast(segment);
        if (bytes == Long.BYTES) {
            for (int i = 0; i < count; i++) {
                known.set(JAVA_LONG_UNALIGNED, offsets.position(i), Memory.getLong(addresses.position(i)));
            }
        } else if (bytes == Integer.BYTES) {
            for (int i = 0; i < count; i++) {
                known.set(JAVA_INT_UNALIGNED, offsets.position(i), Memory.getInt(addresses.position(i)));
            }
        } else {
            for (int i = 0; i < count; i++) {
                get(addresses.position(i), segment, offsets.position(i), bytes);
            }
        }
    }

    @Override
    void putBlocks(
            long address,
            long addressStep,
            MemorySegment segment,
            long offset,
            long offsetStep,
            long bytes,
            long count) {
        MemorySegment known = KIND.cast(segment);
        long to = address;
        long from = offset;
        if (bytes == Long.BYTES) {
            for (long i = 0; i < count; i++, to += addressStep, from += offsetStep) {
                Memory.ALL.set(JAVA_LONG_UNALIGNED, to, known.get(JAVA_LONG_UNALIGNED, from));
            }
        } else if (bytes == Integer.BYTES) {
            for (long i = 0; i < count; i++, to += addressStep, from += offsetStep) {
                Memory.ALL.set(JAVA_INT_UNALIGNED, to, known.get(JAVA_INT_UNALIGNED, from));
            }
        } else {
            for (long i = 0; i < count; i++, to += addressStep, from += offsetStep) {
                put(to, segment, from, bytes);
            }
        }
    }

    @Override
    void getBlocks(
            long address,
            long addressStep,
            MemorySegment segment,
            long offset,
            long offsetStep,
            long bytes,
            long count) {
        MemorySegment known = KIND.cast(segment);
        long from = address;
        long to = offset;
        if (bytes == Long.BYTES) {
            for (long i = 0; i < count; i++, from += addressStep, to += offsetStep) {
                known.set(JAVA_LONG_UNALIGNED, to, Memory.ALL.get(JAVA_LONG_UNALIGNED, from));
            }
        } else if (bytes == Integer.BYTES) {
            for (long i = 0; i < count; i++, from += addressStep, to += offsetStep) {
                known.set(JAVA_INT_UNALIGNED, to, Memory.ALL.get(JAVA_INT_UNALIGNED, from));
            }
        } else {
            for (long i = 0; i < count; i++, from += addressStep, to += offsetStep) {
                get(from, segment, to, bytes);
            }
        }
    }
}
