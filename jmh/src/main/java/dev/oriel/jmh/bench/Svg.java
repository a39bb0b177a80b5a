package dev.oriel.jmh.bench;

import java.util.Locale;

/** A drawing on white, so that it also reads on a dark page. */
final class Svg {
    static final String INK = "#222222";
    static final String GRID = "#dddddd";

    private final StringBuilder text = new StringBuilder();

    Svg(int width, int height, String title) {
        add("<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif'>", width, height);
        box(0, 0, width, height, "#ffffff");
        add("<text x='16' y='26' font-size='15' font-weight='bold' fill='%s'>%s</text>", INK, escaped(title));
    }

    void box(double x, double y, double width, double height, String colour) {
        add("<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'/>", x, y, width, height, colour);
    }

    void line(double x1, double y1, double x2, double y2, String colour, double width, boolean dashed) {
        add(
                "<line x1='%.1f' y1='%.1f' x2='%.1f' y2='%.1f' stroke='%s' stroke-width='%.1f'%s/>",
                x1, y1, x2, y2, colour, width, dashed ? " stroke-dasharray='4,4'" : "");
    }

    /** The anchor is {@code start}, {@code middle} or {@code end}. */
    void label(double x, double y, String anchor, String words) {
        add(
                "<text x='%.1f' y='%.1f' font-size='12' text-anchor='%s' fill='%s'>%s</text>",
                x, y + 4, anchor, INK, escaped(words));
    }

    String finish() {
        return text + "</svg>\n";
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void add(String format, Object... values) {
        text.append(String.format(Locale.ROOT, format, values)).append('\n');
    }

    private static String escaped(String words) {
        return words.replace("&", "&amp;").replace("<", "&lt;");
    }
}
