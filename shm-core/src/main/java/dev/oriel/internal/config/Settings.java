package dev.oriel.internal.config;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Reads and parses settings. Each is asked for by its variable's name, {@code ORIEL_X_Y}; the system property {@code
 * oriel.x.y} overrides it. A blank value counts as unset, and a bad one is an {@link ErrorClass#ARG} error.
 *
 * <p>Every rank runs this at start-up, so it does without regular expressions, streams and lambdas.
 */
public final class Settings {
    private static final String SIZES =
            "a size below 8 EiB such as 4096, 64k, 512MiB, 1 GB or 1.5g" + " (k, m, g and t are powers of 1024)";
    private static final String DURATIONS = "a duration below 292 years such as 500ms, 10s, 5min, 1m30s or 1h (also "
            + "ns and us; a bare number is seconds)";

    private final Map<String, String> variables;
    private final Map<?, ?> properties;

    private Settings(Map<String, String> variables, Map<?, ?> properties) {
        this.variables = variables;
        this.properties = properties;
    }

    /** Returns this process's environment and system properties. */
    public static Settings system() {
        return new Settings(System.getenv(), System.getProperties());
    }

    /** Returns the given settings, whose keys may be variables or properties. */
    public static Settings of(Map<String, String> values) {
        Map<String, String> copy = Map.copyOf(values);
        return new Settings(copy, copy);
    }

    public Optional<String> text(String name) {
        String property = property(name);
        return Optional.ofNullable(property != null ? property : nonBlank(variables.get(name)));
    }

    public OptionalLong size(String name) {
        Optional<String> text = text(name);
        return text.isEmpty() ? OptionalLong.empty() : OptionalLong.of(parseSize(source(name), text.get()));
    }

    /** Returns a whole number from {@code min} to {@code max}, both included. */
    public OptionalInt integer(String name, int min, int max) {
        Optional<String> text = text(name);
        if (text.isEmpty()) {
            return OptionalInt.empty();
        }
        long value;
        try {
            value = Long.parseLong(text.get().strip());
        } catch (NumberFormatException e) {
            value = Long.MIN_VALUE;
        }
        if (value < min || value > max) {
            throw refusal(name, "a whole number from " + min + " to " + max);
        }
        return OptionalInt.of((int) value);
    }

    public Optional<Boolean> flag(String name) {
        Optional<String> text = text(name);
        if (text.isEmpty()) {
            return Optional.empty();
        }
        return switch (normalized(text.get())) {
            case "1", "true", "yes", "on" -> Optional.of(true);
            case "0", "false", "no", "off" -> Optional.of(false);
            default -> throw refusal(name, "one of 0, 1, true, false, yes, no, on, off");
        };
    }

    public Optional<Duration> duration(String name) {
        Optional<String> text = text(name);
        return text.isEmpty() ? Optional.empty() : Optional.of(parseDuration(source(name), text.get()));
    }

    /** Returns the constant of that name, in any case and with {@code -} for {@code _}. */
    public <E extends Enum<E>> Optional<E> choice(String name, Class<E> type) {
        Optional<String> text = text(name);
        if (text.isEmpty()) {
            return Optional.empty();
        }
        String wanted = normalized(text.get()).replace('_', '-');
        StringJoiner accepted = new StringJoiner(", ", "one of ", "");
        for (E constant : type.getEnumConstants()) {
            String spelling = normalized(constant.name()).replace('_', '-');
            if (spelling.equals(wanted)) {
                return Optional.of(constant);
            }
            accepted.add(spelling);
        }
        throw refusal(name, accepted.toString());
    }

    /** Returns the error for a setting whose value is not what {@code expected} describes. */
    public RmaException refusal(String name, String expected) {
        return refusal(source(name), text(name).orElse(""), expected);
    }

    /** Parses a number of bytes, rounding a fraction of a byte up. An error names {@code name}. */
    public static long parseSize(String name, String text) {
        long unitBytes = switch (unit(text)) {
            case "", "b" -> 1;
            case "k", "ki", "kb", "kib" -> 1L << 10;
            case "m", "mi", "mb", "mib" -> 1L << 20;
            case "g", "gi", "gb", "gib" -> 1L << 30;
            case "t", "ti", "tb", "tib" -> 1L << 40;
            default -> throw refusal(name, text, SIZES);
        };
        long bytes = scaled(text, unitBytes);
        if (bytes < 0) {
            throw refusal(name, text, SIZES);
        }
        return bytes;
    }

    /** Parses a duration, whose nanoseconds fit a {@code long}. An error names {@code name}. */
    public static Duration parseDuration(String name, String text) {
        long nanos = 0;
        long lastUnit = Long.MAX_VALUE;
        String rest = text.strip();
        do {
            int end = number(rest).length();
            while (end < rest.length() && number(rest.substring(end, end + 1)).isEmpty()) {
                end++;
            }
            String part = rest.substring(0, end);
            // In 1m30 the unit of the last number would be a guess.
            long unit = unit(part).isEmpty() && lastUnit != Long.MAX_VALUE ? 0 : nanosIn(unit(part));
            long more = unit == 0 || unit >= lastUnit ? -1 : scaled(part, unit);
            nanos += more;
            if (more < 0 || nanos < 0) {
                throw refusal(name, text, DURATIONS);
            }
            lastUnit = unit;
            rest = rest.substring(end);
        } while (!rest.isEmpty());
        return Duration.ofNanos(nanos);
    }

    /** Returns 0 for a word that is no unit of time. */
    private static long nanosIn(String unit) {
        return switch (unit) {
            case "ns" -> 1;
            case "us" -> 1_000;
            case "ms" -> 1_000_000;
            case "", "s", "sec", "secs", "second", "seconds" -> 1_000_000_000;
            case "m", "min", "mins", "minute", "minutes" -> 60_000_000_000L;
            case "h", "hour", "hours" -> 3_600_000_000_000L;
            default -> 0;
        };
    }

    /** Returns -1 if there is no number, or the product is too large. */
    private static long scaled(String text, long factor) {
        try {
            return new BigDecimal(number(text))
                    .multiply(BigDecimal.valueOf(factor))
                    .setScale(0, RoundingMode.CEILING)
                    .longValueExact();
        } catch (NumberFormatException | ArithmeticException _) {
            return -1;
        }
    }

    /** Returns the leading digits and points: no sign and no exponent. */
    private static String number(String text) {
        String stripped = text.strip();
        int end = 0;
        while (end < stripped.length() && "0123456789.".indexOf(stripped.charAt(end)) >= 0) {
            end++;
        }
        return stripped.substring(0, end);
    }

    private static String unit(String text) {
        return normalized(text.strip().substring(number(text).length()));
    }

    private static String normalized(String text) {
        return text.strip().toLowerCase(Locale.ROOT);
    }

    private static RmaException refusal(String source, String text, String expected) {
        return new RmaException(ErrorClass.ARG, source + " is \"" + text + "\", but must be " + expected);
    }

    /** Names a setting so that the user can find where its value came from. */
    private String source(String name) {
        return property(name) == null ? name : name + " (set by -D" + propertyName(name) + ")";
    }

    private @Nullable String property(String name) {
        return nonBlank(properties.get(propertyName(name)));
    }

    private static String propertyName(String name) {
        return normalized(name).replace('_', '.');
    }

    private static @Nullable String nonBlank(@Nullable Object value) {
        return value instanceof String text && !text.isBlank() ? text : null;
    }
}
