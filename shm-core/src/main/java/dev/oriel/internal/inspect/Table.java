package dev.oriel.internal.inspect;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Columns of text, each as wide as its longest cell. */
public final class Table {
    private final List<List<String>> rows = new ArrayList<>();

    public Table(String... headings) {
        rows.add(List.of(headings));
    }

    public void add(Object... cells) {
        rows.add(Arrays.stream(cells).map(cell -> shown(cell.toString())).toList());
    }

    /** Oriel writes no control character into a name, but another user's file must not steer this terminal. */
    static String shown(String text) {
        return text.replaceAll("\\p{Cc}", "?");
    }

    /** Returns the table after an empty line, or nothing if it has only headings. */
    public String asSection() {
        return rows.size() == 1 ? "" : "\n" + this;
    }

    @Override
    public String toString() {
        int[] widths = new int[rows.getFirst().size()];
        for (List<String> row : rows) {
            for (int column = 0; column < widths.length; column++) {
                widths[column] = Math.max(widths[column], row.get(column).length());
            }
        }
        StringBuilder table = new StringBuilder();
        for (List<String> row : rows) {
            for (int column = 0; column < widths.length - 1; column++) {
                table.append(row.get(column))
                        .repeat(' ', widths[column] + 2 - row.get(column).length());
            }
            table.append(row.getLast()).append('\n');
        }
        return table.toString();
    }
}
