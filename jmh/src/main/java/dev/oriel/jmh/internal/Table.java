package dev.oriel.jmh.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A titled table that reads well in a terminal and is also Markdown. Columns with no content are left out. */
public final class Table {
    private final String title;
    private final List<List<String>> lines = new ArrayList<>();

    public Table(String title, List<String> headings) {
        this.title = title;
        lines.add(headings);
    }

    public void add(List<String> cells) {
        lines.add(cells);
    }

    /** Returns nothing at all for a table without lines. */
    public String render() {
        if (lines.size() == 1) {
            return "";
        }
        int[] shown = IntStream.range(0, lines.getFirst().size())
                .filter(column -> lines.stream()
                        .skip(1)
                        .anyMatch(line -> !line.get(column).isEmpty()))
                .toArray();
        StringBuilder text = new StringBuilder("### " + title + "\n\n");
        for (int line = 0; line < lines.size(); line++) {
            for (int column : shown) {
                String cell = lines.get(line).get(column);
                text.append("| ").append(cell).append(" ".repeat(width(column) - cell.length() + 1));
            }
            text.append("|\n");
            if (line == 0) {
                for (int column : shown) {
                    text.append('|').append("-".repeat(width(column) + 2));
                }
                text.append("|\n");
            }
        }
        return text.append('\n').toString();
    }

    private int width(int column) {
        return lines.stream().mapToInt(line -> line.get(column).length()).max().orElseThrow();
    }
}
