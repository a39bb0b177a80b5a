package dev.oriel.examples;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An example's command line: {@code --name value} or {@code --name=value}. Asking for an option also declares it, so
 * that its name, default, limits and help are written once. A bad value is a {@link UsageException}.
 */
public final class Options {
    private final Map<String, String> unread = new LinkedHashMap<>();
    private final List<String> help = new ArrayList<>();

    Options(List<String> arguments) {
        for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
            String word = rest.next();
            if (!word.startsWith("--")) {
                throw new UsageException("Expected an option that starts with --, but found '" + word + "'");
            }
            int equals = word.indexOf('=');
            String name = equals < 0 ? word : word.substring(0, equals);
            String value = equals >= 0 ? word.substring(equals + 1) : rest.hasNext() ? rest.next() : "";
            if (unread.put(name, value) != null) {
                throw new UsageException(name + " is given twice");
            }
        }
    }

    /** Returns a whole number from {@code min} to {@code max}. */
    public int integer(String name, int fallback, int min, int max, String meaning) {
        String text = text(name, "N", meaning + " (default: " + fallback + ")");
        if (text == null) {
            return fallback;
        }
        long value = text.matches("-?[0-9]{1,18}") ? Long.parseLong(text) : Long.MIN_VALUE;
        if (value < min || value > max) {
            throw refusal(name, text, "a whole number from " + min + " to " + max);
        }
        return (int) value;
    }

    /** Returns one of an enum's constants, which users write in lower case. */
    public <E extends Enum<E>> E choice(String name, E fallback, String meaning) {
        List<E> constants = Arrays.asList(fallback.getDeclaringClass().getEnumConstants());
        List<String> words = constants.stream().map(Options::word).toList();
        String text =
                text(name, "NAME", meaning + ": " + String.join(", ", words) + " (default: " + word(fallback) + ")");
        int index =
                words.indexOf(Objects.requireNonNullElse(text, word(fallback)).toLowerCase(Locale.ROOT));
        if (index < 0) {
            throw refusal(name, String.valueOf(text), "one of " + String.join(", ", words));
        }
        return constants.get(index);
    }

    /** Returns the option's text, or null if it is absent. The help shows the value as {@code label}. */
    public @Nullable String text(String name, String label, String meaning) {
        help.add(String.format("  %-18s %s", name + " " + label, meaning));
        String text = unread.remove(name);
        if (text != null && text.isEmpty()) {
            throw new UsageException(name + " needs a value");
        }
        return text;
    }

    void refuseUnread() {
        if (!unread.isEmpty()) {
            throw new UsageException(
                    "There is no option '" + unread.keySet().iterator().next() + "'");
        }
    }

    List<String> help() {
        return List.copyOf(help);
    }

    private static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    private static UsageException refusal(String name, String text, String expected) {
        return new UsageException(name + " is '" + text + "', but must be " + expected);
    }
}
