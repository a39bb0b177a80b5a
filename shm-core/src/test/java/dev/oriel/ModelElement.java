package dev.oriel;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;

/** A predefined type beside a naive model of its operations, on elements packed into byte arrays. */
record ModelElement(Datatype type, Kind kind, int width, boolean floating) {
    enum Kind {
        SIGNED(EnumSet.range(Op.SUM, Op.BXOR)),
        UNSIGNED(EnumSet.range(Op.SUM, Op.BXOR)),
        REAL(EnumSet.of(Op.SUM, Op.PROD, Op.MAX, Op.MIN)),
        COMPLEX(EnumSet.of(Op.SUM, Op.PROD)),
        LOGICAL(EnumSet.of(Op.LAND, Op.LOR, Op.LXOR)),
        RAW(EnumSet.of(Op.BAND, Op.BOR, Op.BXOR)),
        PAIR(EnumSet.of(Op.MAXLOC, Op.MINLOC)),
        TEXT(Set.of());

        private final Set<Op> ops;

        Kind(Set<Op> ops) {
            this.ops = ops;
        }
    }

    static final List<ModelElement> ALL = List.of(
            new ModelElement(Datatype.BYTE, Kind.RAW, 1, false),
            new ModelElement(Datatype.INT8, Kind.SIGNED, 1, false),
            new ModelElement(Datatype.SHORT, Kind.SIGNED, 2, false),
            new ModelElement(Datatype.INT, Kind.SIGNED, 4, false),
            new ModelElement(Datatype.LONG, Kind.SIGNED, 8, false),
            new ModelElement(Datatype.UINT8, Kind.UNSIGNED, 1, false),
            new ModelElement(Datatype.UINT16, Kind.UNSIGNED, 2, false),
            new ModelElement(Datatype.UINT32, Kind.UNSIGNED, 4, false),
            new ModelElement(Datatype.UINT64, Kind.UNSIGNED, 8, false),
            new ModelElement(Datatype.CHAR, Kind.TEXT, 2, false),
            new ModelElement(Datatype.BOOLEAN, Kind.LOGICAL, 1, false),
            new ModelElement(Datatype.FLOAT, Kind.REAL, 4, true),
            new ModelElement(Datatype.DOUBLE, Kind.REAL, 8, true),
            new ModelElement(Datatype.FLOAT_COMPLEX, Kind.COMPLEX, 4, true),
            new ModelElement(Datatype.DOUBLE_COMPLEX, Kind.COMPLEX, 8, true),
            new ModelElement(Datatype.FLOAT_INT, Kind.PAIR, 4, true),
            new ModelElement(Datatype.DOUBLE_INT, Kind.PAIR, 8, true),
            new ModelElement(Datatype.LONG_INT, Kind.PAIR, 8, false),
            new ModelElement(Datatype.INT_INT, Kind.PAIR, 4, false),
            new ModelElement(Datatype.SHORT_INT, Kind.PAIR, 2, false));

    boolean takes(Op op) {
        return op == Op.REPLACE || op == Op.NO_OP || kind.ops.contains(op);
    }

    int size() {
        return width + (kind == Kind.PAIR ? 4 : kind == Kind.COMPLEX ? width : 0);
    }

    int alignment() {
        return kind == Kind.PAIR ? Math.max(width, 4) : width;
    }

    long[] dataBytes() {
        int gap = alignment() - width;
        return LongStream.range(0, size()).map(i -> i < width ? i : i + gap).toArray();
    }

    /** Returns packed elements. Floating-point ones are small whole numbers, whose arithmetic is exact. */
    byte[] randomData(Random random, int bytes) {
        ByteBuffer data = littleEndian(new byte[bytes]);
        while (data.hasRemaining()) {
            for (int part = kind == Kind.COMPLEX ? 2 : 1; part > 0; part--) {
                if (floating) {
                    putReal(data, random.nextInt(-5, 6));
                } else {
                    putInteger(data, random.nextBoolean() ? random.nextInt(-1, 2) : random.nextLong());
                }
            }
            if (kind == Kind.PAIR) {
                data.putInt(random.nextInt(-9, 10));
            }
        }
        return data.array();
    }

    /** Returns the target's elements, with the origin's combined into the first of them. */
    byte[] combine(byte[] target, byte[] origin, Op op) {
        ByteBuffer out = littleEndian(target.clone());
        for (int at = 0; at < origin.length && op != Op.NO_OP; at += size()) {
            byte[] a = Arrays.copyOfRange(target, at, at + size());
            byte[] b = Arrays.copyOfRange(origin, at, at + size());
            if (op == Op.REPLACE) {
                out.put(b);
            } else if (kind == Kind.PAIR) {
                out.put(better(a, b, op));
            } else if (kind == Kind.COMPLEX && op == Op.PROD) {
                putReal(out, real(a, 0) * real(b, 0) - real(a, 1) * real(b, 1));
                putReal(out, real(a, 0) * real(b, 1) + real(a, 1) * real(b, 0));
            } else if (floating) {
                for (int part = 0; part < size() / width; part++) {
                    putReal(out, combine(real(a, part), real(b, part), op));
                }
            } else {
                putInteger(out, combine(integer(a), integer(b), op).longValue());
            }
        }
        return out.array();
    }

    @Override
    public String toString() {
        return type.toString();
    }

    private byte[] better(byte[] a, byte[] b, Op op) {
        int order =
                floating ? Double.compare(real(a, 0), real(b, 0)) : integer(a).compareTo(integer(b));
        if (order == 0) {
            return littleEndian(a).getInt(width) <= littleEndian(b).getInt(width) ? a : b;
        }
        return (order > 0) == (op == Op.MAXLOC) ? a : b;
    }

    private static double combine(double a, double b, Op op) {
        return switch (op) {
            case SUM -> a + b;
            case PROD -> a * b;
            case MAX -> Math.max(a, b);
            default -> Math.min(a, b);
        };
    }

    private static BigInteger combine(BigInteger a, BigInteger b, Op op) {
        BigInteger aTruth = BigInteger.valueOf(Math.abs(a.signum()));
        BigInteger bTruth = BigInteger.valueOf(Math.abs(b.signum()));
        return switch (op) {
            case SUM -> a.add(b);
            case PROD -> a.multiply(b);
            case MAX -> a.max(b);
            case MIN -> a.min(b);
            case LAND -> aTruth.and(bTruth);
            case LOR -> aTruth.or(bTruth);
            case LXOR -> aTruth.xor(bTruth);
            case BAND -> a.and(b);
            case BOR -> a.or(b);
            default -> a.xor(b);
        };
    }

    private BigInteger integer(byte[] element) {
        byte[] bigEndian = new byte[width];
        for (int i = 0; i < width; i++) {
            bigEndian[i] = element[width - 1 - i];
        }
        return kind == Kind.UNSIGNED ? new BigInteger(1, bigEndian) : new BigInteger(bigEndian);
    }

    private double real(byte[] element, int part) {
        return width == 4
                ? littleEndian(element).getFloat(4 * part)
                : littleEndian(element).getDouble(8 * part);
    }

    private void putInteger(ByteBuffer out, long value) {
        for (int i = 0; i < width; i++) {
            out.put((byte) (value >> (8 * i)));
        }
    }

    private void putReal(ByteBuffer out, double value) {
        putInteger(out, width == 4 ? Float.floatToRawIntBits((float) value) : Double.doubleToRawLongBits(value));
    }

    private static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
