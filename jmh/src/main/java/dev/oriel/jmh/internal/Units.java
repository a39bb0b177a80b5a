package dev.oriel.jmh.internal;

import java.math.BigDecimal;
import java.math.MathContext;

/** Writes figures with three significant digits. */
public final class Units {
    private static final MathContext DIGITS = new MathContext(3);

    private Units() {}

    public static String number(double value) {
        return rounded(value).stripTrailingZeros().toPlainString();
    }

    public static String time(double nanos) {
        return scaled(rounded(nanos).doubleValue(), 1000, "ns", "µs", "ms", "s");
    }

    public static String bytes(long bytes) {
        return scaled((double) bytes, 1024, "B", "KiB", "MiB", "GiB");
    }

    private static BigDecimal rounded(double value) {
        return BigDecimal.valueOf(value).round(DIGITS);
    }

    private static String scaled(double value, int step, String... units) {
        int unit = 0;
        double rest = value;
        for (; rest >= step && unit < units.length - 1; unit++) {
            rest /= step;
        }
        return number(rest) + " " + units[unit];
    }
}
