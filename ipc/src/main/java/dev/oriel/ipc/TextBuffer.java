package dev.oriel.ipc;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteOrder;
import java.util.Objects;
import org.agrona.AsciiEncoding;
import org.agrona.AsciiNumberFormatException;
import org.agrona.AsciiSequenceView;
import org.jspecify.annotations.Nullable;

/** The strings and decimal numbers of an Agrona buffer, in terms of its bytes. As in Agrona, null is written as "". */
abstract class TextBuffer extends FixedBuffer {
    private static final ByteOrder NATIVE = ByteOrder.nativeOrder();

    @Override
    public String getStringAscii(int index) {
        return getStringAscii(index, NATIVE);
    }

    @Override
    public String getStringAscii(int index, ByteOrder order) {
        return getStringAscii(index, getInt(index, order));
    }

    @Override
    public String getStringAscii(int index, int length) {
        return getStringWithoutLengthAscii(index + STR_HEADER_LEN, length);
    }

    @Override
    public String getStringWithoutLengthAscii(int index, int length) {
        return new String(bytes(index, length), US_ASCII);
    }

    @Override
    public String getStringUtf8(int index) {
        return getStringUtf8(index, NATIVE);
    }

    @Override
    public String getStringUtf8(int index, ByteOrder order) {
        return getStringUtf8(index, getInt(index, order));
    }

    @Override
    public String getStringUtf8(int index, int length) {
        return getStringWithoutLengthUtf8(index + STR_HEADER_LEN, length);
    }

    @Override
    public String getStringWithoutLengthUtf8(int index, int length) {
        return new String(bytes(index, length), UTF_8);
    }

    private byte[] bytes(int index, int length) {
        boundsCheck(index, length);
        byte[] bytes = new byte[length];
        getBytes(index, bytes);
        return bytes;
    }

    @Override
    public int getStringAscii(int index, Appendable to) {
        return getStringAscii(index, to, NATIVE);
    }

    @Override
    public int getStringAscii(int index, Appendable to, ByteOrder order) {
        return getStringAscii(index, getInt(index, order), to);
    }

    @Override
    public int getStringAscii(int index, int length, Appendable to) {
        return getStringWithoutLengthAscii(index + STR_HEADER_LEN, length, to);
    }

    @Override
    public int getStringWithoutLengthAscii(int index, int length, Appendable to) {
        boundsCheck(index, length);
        try {
            for (int i = 0; i < length; i++) {
                byte code = getByte(index + i);
                to.append(code < 0 ? '?' : (char) code);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return length;
    }

    @Override
    public int putStringAscii(int index, @Nullable String value) {
        return putStringAscii(index, value, NATIVE);
    }

    @Override
    public int putStringAscii(int index, @Nullable CharSequence value) {
        return putStringAscii(index, value, NATIVE);
    }

    @Override
    public int putStringAscii(int index, @Nullable String value, ByteOrder order) {
        return putStringAscii(index, (CharSequence) value, order);
    }

    @Override
    public int putStringAscii(int index, @Nullable CharSequence value, ByteOrder order) {
        boundsCheck(index, STR_HEADER_LEN);
        int length = putStringWithoutLengthAscii(index + STR_HEADER_LEN, value);
        putInt(index, length, order);
        return STR_HEADER_LEN + length;
    }

    @Override
    public int putStringWithoutLengthAscii(int index, @Nullable String value) {
        return putStringWithoutLengthAscii(index, (CharSequence) value);
    }

    @Override
    public int putStringWithoutLengthAscii(int index, @Nullable CharSequence value) {
        return putStringWithoutLengthAscii(index, value, 0, Integer.MAX_VALUE);
    }

    @Override
    public int putStringWithoutLengthAscii(int index, @Nullable String value, int offset, int limit) {
        return putStringWithoutLengthAscii(index, (CharSequence) value, offset, limit);
    }

    @Override
    public int putStringWithoutLengthAscii(int index, @Nullable CharSequence value, int offset, int limit) {
        if (value == null) {
            return 0;
        }
        int length = Math.min(value.length() - offset, limit);
        boundsCheck(index, length);
        for (int i = 0; i < length; i++) {
            char code = value.charAt(offset + i);
            putByte(index + i, (byte) (code > Byte.MAX_VALUE ? '?' : code));
        }
        return length;
    }

    @Override
    public int putStringUtf8(int index, @Nullable String value) {
        return putStringUtf8(index, value, NATIVE);
    }

    @Override
    public int putStringUtf8(int index, @Nullable String value, ByteOrder order) {
        return putStringUtf8(index, value, order, Integer.MAX_VALUE);
    }

    @Override
    public int putStringUtf8(int index, @Nullable String value, int limit) {
        return putStringUtf8(index, value, NATIVE, limit);
    }

    @Override
    public int putStringUtf8(int index, @Nullable String value, ByteOrder order, int limit) {
        byte[] bytes = utf8(value);
        if (bytes.length > limit) {
            throw new IllegalArgumentException("The string has " + bytes.length + " bytes; the limit is " + limit);
        }
        boundsCheck(index, STR_HEADER_LEN + bytes.length);
        putInt(index, bytes.length, order);
        putBytes(index + STR_HEADER_LEN, bytes);
        return STR_HEADER_LEN + bytes.length;
    }

    @Override
    public int putStringWithoutLengthUtf8(int index, @Nullable String value) {
        byte[] bytes = utf8(value);
        putBytes(index, bytes);
        return bytes.length;
    }

    private static byte[] utf8(@Nullable String value) {
        return Objects.requireNonNullElse(value, "").getBytes(UTF_8);
    }

    @Override
    public int parseIntAscii(int index, int length) {
        return AsciiEncoding.parseIntAscii(digits(index, length), 0, length);
    }

    @Override
    public int parseNaturalIntAscii(int index, int length) {
        checkUnsigned(index, length);
        return parseIntAscii(index, length);
    }

    @Override
    public long parseLongAscii(int index, int length) {
        return AsciiEncoding.parseLongAscii(digits(index, length), 0, length);
    }

    @Override
    public long parseNaturalLongAscii(int index, int length) {
        checkUnsigned(index, length);
        return parseLongAscii(index, length);
    }

    private CharSequence digits(int index, int length) {
        boundsCheck(index, length);
        return new AsciiSequenceView(this, index, length);
    }

    private void checkUnsigned(int index, int length) {
        if (length > 0 && getByte(index) == '-') {
            throw new AsciiNumberFormatException("Not a natural number: " + getStringWithoutLengthAscii(index, length));
        }
    }

    @Override
    public int putIntAscii(int index, int value) {
        return putLongAscii(index, value);
    }

    @Override
    public int putNaturalIntAscii(int index, int value) {
        return putLongAscii(index, value);
    }

    @Override
    public int putNaturalLongAscii(int index, long value) {
        return putLongAscii(index, value);
    }

    @Override
    public int putLongAscii(int index, long value) {
        int sign = value < 0 ? 1 : 0;
        int length = sign + digitCount(value);
        boundsCheck(index, length);
        if (value < 0) {
            putByte(index, (byte) '-');
        }
        putDigits(index + sign, length - sign, value);
        return length;
    }

    @Override
    public void putNaturalPaddedIntAscii(int index, int length, int value) {
        if (value != 0 && digitCount(value) > length) {
            throw new NumberFormatException("Cannot write " + value + " in " + length + " bytes");
        }
        putDigits(index, length, value);
    }

    @Override
    public int putNaturalIntAsciiFromEnd(int value, int endExclusive) {
        int length = value == 0 ? 0 : digitCount(value); // Agrona writes no digit for zero here
        putDigits(endExclusive - length, length, value);
        return endExclusive - length;
    }

    private static int digitCount(long value) {
        return AsciiEncoding.digitCount(Math.max(1, Math.abs(value == Long.MIN_VALUE ? value + 1 : value)));
    }

    private void putDigits(int index, int count, long value) {
        boundsCheck(index, count);
        long rest = value;
        for (int i = count - 1; i >= 0; i--) {
            putByte(index + i, (byte) ('0' + Math.abs((int) (rest % 10))));
            rest /= 10;
        }
    }
}
