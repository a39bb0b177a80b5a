package dev.oriel.ipc;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.function.Function;

/**
 * Turns keys or values into bytes and back, for {@link SharedMap#asMap}. Equal objects must give equal bytes, since the
 * map compares only the bytes. Numbers are little-endian.
 *
 * @param <T> the type of the objects
 */
public final class Codec<T> {
    /** UTF-8. A string with an unpaired surrogate is refused with an {@link RmaException} of class {@code ARG}. */
    public static final Codec<String> STRING = of(Codec::utf8, bytes -> new String(bytes, StandardCharsets.UTF_8));

    /** Four bytes. */
    public static final Codec<Integer> INTEGER = of(
            number -> room(Integer.BYTES).putInt(number).array(),
            bytes -> number(bytes, Integer.BYTES).getInt());

    /** Eight bytes. */
    public static final Codec<Long> LONG = of(
            number -> room(Long.BYTES).putLong(number).array(),
            bytes -> number(bytes, Long.BYTES).getLong());

    /** The eight bytes of {@link Double#doubleToLongBits}. */
    public static final Codec<Double> DOUBLE = of(
            number -> LONG.encode(Double.doubleToLongBits(number)),
            bytes -> Double.longBitsToDouble(LONG.decode(bytes)));

    /** The bytes themselves. The map compares arrays by their contents. */
    public static final Codec<byte[]> BYTES = of(Function.identity(), Function.identity());

    private final Function<? super T, byte[]> encoder;
    private final Function<byte[], ? extends T> decoder;

    private Codec(Function<? super T, byte[]> encoder, Function<byte[], ? extends T> decoder) {
        this.encoder = Objects.requireNonNull(encoder, "encoder");
        this.decoder = Objects.requireNonNull(decoder, "decoder");
    }

    /**
     * Returns a codec that uses the two functions. Several threads may call them at once.
     *
     * @param <T> the type of the objects
     */
    public static <T> Codec<T> of(Function<? super T, byte[]> encoder, Function<byte[], ? extends T> decoder) {
        return new Codec<>(encoder, decoder);
    }

    byte[] encode(T object) {
        return encoder.apply(Objects.requireNonNull(object));
    }

    T decode(byte[] bytes) {
        return decoder.apply(bytes);
    }

    private static byte[] utf8(String text) {
        if (!StandardCharsets.UTF_8.newEncoder().canEncode(text)) {
            throw new RmaException(ErrorClass.ARG, "A string with half a surrogate pair cannot be stored as UTF-8");
        }
        return text.getBytes(StandardCharsets.UTF_8);
    }

    private static ByteBuffer room(int length) {
        return ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static ByteBuffer number(byte[] bytes, int length) {
        if (bytes.length != length) {
            throw new RmaException(
                    ErrorClass.TYPE, "The map has " + bytes.length + " bytes where the codec expects " + length);
        }
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
