package dev.oriel.jmh.internal;

import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/** A drawing on white, so that it also reads on a dark page. */
public final class Svg {
    public static final String INK = "#222222";
    public static final String GRID = "#dddddd";

    public static final String BLUE = "#0072b2";
    public static final String RED = "#d55e00";
    /** These can be told apart with any colour vision. */
    public static final List<String> COLOURS = List.of(BLUE, RED, "#009e73", "#cc79a7");

    private static final String DASHES = " stroke-dasharray='4,4'";

    private final StringBuilder text = new StringBuilder();

    public Svg(int width, int height, String title) {
        add("<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif'>", width, height);
        box(0, 0, width, height, "#ffffff");
        add("<text x='16' y='26' font-size='15' font-weight='bold' fill='%s'>%s</text>", INK, escaped(title));
    }

    public void box(double x, double y, double width, double height, String colour) {
        add("<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'/>", x, y, width, height, colour);
    }

    public void line(double x1, double y1, double x2, double y2, String colour, double width, boolean dashed) {
        add(
                "<line x1='%.1f' y1='%.1f' x2='%.1f' y2='%.1f' stroke='%s' stroke-width='%.1f'%s/>",
                x1, y1, x2, y2, colour, width, dashed ? DASHES : "");
    }

    public void curve(double[] xs, double[] ys, String colour, boolean dashed) {
        StringJoiner points = new StringJoiner(" ");
        for (int i = 0; i < xs.length; i++) {
            points.add(String.format(Locale.ROOT, "%.1f,%.1f", xs[i], ys[i]));
        }
        add("<polyline points='%s' fill='none' stroke='%s' stroke-width='2'%s/>", points, colour, dashed ? DASHES : "");
    }

    /** The anchor is {@code start}, {@code middle} or {@code end}. */
    public void label(double x, double y, String anchor, String words) {
        add(
                "<text x='%.1f' y='%.1f' font-size='12' text-anchor='%s' fill='%s'>%s</text>",
                x, y + 4, anchor, INK, escaped(words));
    }

    public String finish() {
        return text + "</svg>\n";
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void add(String format, Object... values) {
        text.append(String.format(Locale.ROOT, format, values)).append('\n');
    }

    private static String escaped(String words) {
        return words.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replaceAll("[\\p{Cc}\\p{Cs}\\x{FFFE}\\x{FFFF}]", " ");
    }
}
