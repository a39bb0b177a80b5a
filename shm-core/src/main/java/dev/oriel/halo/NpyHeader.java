package dev.oriel.halo;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.array.Shape;
import dev.oriel.internal.sys.Memory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How the cells lie in a NumPy {@code .npy} file, which begins:
 *
 * <pre>
 * 0x93 NUMPY | major | minor | length, little-endian | {'descr': '&lt;f8', 'fortran_order': False, 'shape': (3, 4), }
 * </pre>
 *
 * The length of the dictionary has two bytes in version 1, and four in versions 2 and 3.
 *
 * @param bytes where the first cell lies
 */
record NpyHeader(long bytes, boolean fortran, ByteOrder order) {
    private static final String MAGIC = "\u0093NUMPY";
    private static final String ZIP_MAGIC = "PK";
    private static final int LENGTH_OFFSET = MAGIC.length() + 2;
    private static final int ALIGNMENT = 64;
    private static final int MAX_TEXT_BYTES = 1 << 20;

    private static final Pattern DESCR = entry("descr", "(?:['\"]([<>|=]?)([^'\"]*)['\"]|\\[)");
    private static final Pattern FORTRAN_ORDER = entry("fortran_order", "(True|False)");
    private static final Pattern SHAPE = entry("shape", "\\(([^)]*)\\)");

    private static Pattern entry(String key, String value) {
        return Pattern.compile("['\"]" + key + "['\"]\\s*:\\s*" + value);
    }

    /** Returns the header of an array in C order, in version 1. Both supported platforms are little-endian. */
    static ByteBuffer encode(Shape shape, Primitive type) {
        String text = "{'descr': '" + (type.bytes() == 1 ? '|' : '<') + type.dtype()
                + "', 'fortran_order': False, 'shape': " + tuple(shape) + ", }";
        int start = LENGTH_OFFSET + Short.BYTES;
        int length = (int) Memory.alignUp(start + text.length() + 1L, ALIGNMENT) - start;
        return ByteBuffer.allocate(start + length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(MAGIC.getBytes(ISO_8859_1))
                .put(new byte[] {1, 0})
                .putShort((short) length)
                .put((text + " ".repeat(length - text.length() - 1) + "\n").getBytes(ISO_8859_1))
                .flip();
    }

    private static String tuple(Shape shape) {
        StringJoiner tuple = new StringJoiner(", ", "(", shape.dimensions() == 1 ? ",)" : ")");
        for (int d = 0; d < shape.dimensions(); d++) {
            tuple.add(Long.toString(shape.extent(d)));
        }
        return tuple.toString();
    }

    /** Reads a header, and refuses the file unless it holds all of an array of that shape and type. */
    static NpyHeader read(SteadyFile file, Path path, Shape shape, Primitive type) throws IOException {
        String magic = ISO_8859_1
                .decode(bytesAt(file, path, 0, (int) Math.min(file.size(), MAGIC.length())))
                .toString();
        if (magic.startsWith(ZIP_MAGIC)) {
            throw refusal(path, "is a zip archive such as .npz; save the one array with numpy.save");
        } else if (!MAGIC.startsWith(magic)) {
            throw refusal(path, "is not a .npy file");
        }
        ByteBuffer prefix = bytesAt(file, path, MAGIC.length(), 2 + Integer.BYTES);
        int major = Byte.toUnsignedInt(prefix.get());
        int minor = Byte.toUnsignedInt(prefix.get());
        if (major < 1 || major > 3 || minor != 0) {
            throw refusal(path, "has .npy version " + major + "." + minor + ", and only 1.0 to 3.0 are known");
        }
        long length = major == 1 ? Short.toUnsignedLong(prefix.getShort()) : Integer.toUnsignedLong(prefix.getInt());
        if (length > MAX_TEXT_BYTES) {
            throw refusal(path, "has a damaged header: it claims " + length + " bytes");
        }
        long start = (long) MAGIC.length() + prefix.position();
        String text = UTF_8.decode(bytesAt(file, path, start, (int) length)).toString();
        ByteOrder order = checkType(find(DESCR, text, path), path, type);
        checkShape(find(SHAPE, text, path).group(1), path, shape);
        boolean fortran = find(FORTRAN_ORDER, text, path).group(1).equals("True");
        checkLength(file, path, start + length + shape.size() * type.bytes());
        return new NpyHeader(start + length, fortran, order);
    }

    private static ByteOrder checkType(Matcher descr, Path path, Primitive type) {
        if (!type.dtype().equals(descr.group(2))) {
            String found = descr.group(2) == null ? "a structured dtype" : "dtype " + descr.group(1) + descr.group(2);
            throw new RmaException(
                    ErrorClass.TYPE, path + " has " + found + ", but a field of " + type + " needs " + type.dtype());
        }
        return descr.group(1).equals(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
    }

    private static void checkShape(String extents, Path path, Shape shape) {
        String found = "(" + extents + ")";
        if (!bare(found).equals(bare(tuple(shape)))) {
            throw new RmaException(
                    ErrorClass.SIZE, path + " has the shape " + found + ", but the grid has " + tuple(shape));
        }
    }

    /** Drops blanks, a last comma, and the L that Python 2 put after a long. */
    private static String bare(String tuple) {
        return tuple.replaceAll("[\\sL]", "").replace(",)", ")");
    }

    private static Matcher find(Pattern entry, String text, Path path) {
        Matcher matcher = entry.matcher(text);
        if (!matcher.find()) {
            throw refusal(path, "has a damaged header: it needs a descr, a fortran_order and a shape");
        }
        return matcher;
    }

    private static void checkLength(SteadyFile file, Path path, long needed) throws IOException {
        if (file.size() < needed) {
            throw refusal(path, "is truncated: it has " + file.size() + " bytes, and needs at least " + needed);
        }
    }

    private static ByteBuffer bytesAt(SteadyFile file, Path path, long position, int length) throws IOException {
        checkLength(file, path, position + length);
        ByteBuffer bytes = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
        file.fill(bytes, position);
        return bytes.flip();
    }

    static RmaException refusal(Path path, String reason) {
        return new RmaException(ErrorClass.IO, path + " " + reason);
    }
}
