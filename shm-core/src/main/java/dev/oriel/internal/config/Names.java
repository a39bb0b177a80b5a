package dev.oriel.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.net.URLDecoder;
import java.util.HexFormat;

/** The names that users give to jobs and windows, and their spelling in file names, which is the same in any locale. */
public final class Names {
    public static final int MAX_BYTES = 72;

    private Names() {}

    /** Returns the name if it is allowed. */
    public static String check(String kind, String name) {
        if (!isText(name) || name.isEmpty() || name.equals(".") || name.equals("..") || name.contains("/")) {
            throw new RmaException(
                    ErrorClass.ARG,
                    shown(name) + " is not a valid " + kind + " name: it must be 1 to " + MAX_BYTES
                            + " bytes of UTF-8 with no '/' or control character, and not \".\" or \"..\"");
        }
        return name;
    }

    /** Returns the label if it is legal. No file is named after it, so it may be empty or hold a slash. */
    public static String checkLabel(String label) {
        if (!isText(label)) {
            throw new RmaException(
                    ErrorClass.ARG,
                    shown(label) + " is not a valid label: it must be at most " + MAX_BYTES
                            + " bytes of UTF-8 with no control character");
        }
        return label;
    }

    private static boolean isText(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        boolean legal = bytes.length <= MAX_BYTES && new String(bytes, UTF_8).equals(text);
        for (int i = 0; i < text.length(); i++) {
            legal &= !Character.isISOControl(text.charAt(i));
        }
        return legal;
    }

    private static String shown(String text) {
        return '"' + text.replaceAll("\\p{Cc}", "?") + '"';
    }

    /** Percent-encodes all but ASCII letters, digits and {@code . _ -}. */
    public static String encode(String name) {
        StringBuilder encoded = new StringBuilder();
        for (byte b : name.getBytes(UTF_8)) {
            if (b > 0 && (Character.isLetterOrDigit(b) || b == '.' || b == '_' || b == '-')) {
                encoded.append((char) b);
            } else {
                encoded.append('%').append(HexFormat.of().withUpperCase().toHexDigits(b));
            }
        }
        return encoded.toString();
    }

    /** Undoes {@link #encode}, and throws {@link IllegalArgumentException} for what that cannot have written. */
    public static String decode(String encoded) {
        String name = URLDecoder.decode(encoded, UTF_8);
        if (!encode(name).equals(encoded)) {
            throw new IllegalArgumentException(encoded + " is not an encoded name");
        }
        return name;
    }

    /** Digests a text into 64 bits that are the same in every process. */
    public static long hash(long seed, String text) {
        long hash = seed;
        for (int i = 0; i < text.length(); i++) {
            hash = Long.rotateLeft((hash + text.charAt(i) + 1) * 0x9e37_79b9_7f4a_7c15L, 29);
        }
        return hash * 0x9e37_79b9_7f4a_7c15L;
    }
}
