package dev.oriel.examples.bfs;

import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Reads a graph's edges, one per line, as editors, spreadsheets and graph tools save them. Vertices are whole numbers
 * of up to 64 bits, and need not be consecutive. The reader accepts:
 *
 * <ul>
 *   <li>spaces, tabs, commas, semicolons or {@code |} as the separator, the same in the whole file, and quoted fields;
 *   <li>UTF-8, or UTF-16 with a byte-order mark, with LF, CRLF or CR line ends;
 *   <li>empty lines, and comment lines that start with {@code #}, {@code %} or {@code //}; NetworkX's attributes in
 *       braces and Matrix Market's size line are skipped too;
 *   <li>titles and headers before the first edge, each of which is reported;
 *   <li>two columns; or three without a header, where the third is a weight and is ignored; or any number in any order,
 *       if the header names {@code source} and {@code target} (or {@code from} and {@code to}, or {@code src} and
 *       {@code dst}).
 * </ul>
 *
 * <p>Anything else is refused with the line's number, since a graph with one wrong edge still looks plausible. That
 * includes {@code 1,200} or {@code 1.200} as a vertex, a spreadsheet's {@code #N/A}, a row with an extra column, a
 * compressed file, and a bipartite graph from KONECT, whose two sides share their numbers. A first line that holds the
 * numbers of vertices and edges looks like an edge, so it has to be made a comment.
 */
final class EdgeList {
    // A spreadsheet's #N/A or #REF! is a missing vertex, not a comment.
    private static final Pattern COMMENT_LINE = Pattern.compile("\\s*\"?(#(?!N/A|[A-Z/0]+[!?])|%|//|```).*");
    // A comment after the edge, or its attributes as NetworkX writes them.
    private static final Pattern TAIL = Pattern.compile("\\s((#|//)[^\",;\\t]*|\\{.*}\\s*)$");
    private static final Pattern QUOTED = Pattern.compile("\"[^\"]*\"");
    private static final Pattern NUMERIC = Pattern.compile("[-+]?\\d.*");
    // Data frames write 7.0 and 1e+05. But 7.000 may be seven thousand.
    private static final Pattern VERTEX = Pattern.compile("[-+]?(\\d+([.,]00?)?|\\d(\\.\\d+)?[eE]\\+\\d\\d)");
    private static final Pattern SOURCE = Pattern.compile("(source|src|from)(node|vertex)?(id)?");
    private static final Pattern TARGET = Pattern.compile("(target|dst|dest|destination|to)(node|vertex)?(id)?");
    // How KONECT marks such a file.
    private static final Pattern BIPARTITE = Pattern.compile("\\uFEFF?%\\s*bip\\b");
    private static final Pattern BINARY = Pattern.compile("[\\x00-\\x08\\x1f]");
    private static final String BLANKS = " \t";
    private static final int MAX_UNNAMED_COLUMNS = 3;
    private static final int MAX_QUOTED_CHARS = 60;

    private final LongStream.Builder ends = LongStream.builder();
    private final Consumer<String> notes;
    private List<String> header = List.of();
    private String separators = BLANKS;
    private boolean columnsAreNamed;
    private int sourceColumn = 0;
    private int targetColumn = 1;
    private boolean sizeLineFollows;
    private int firstEdgeLine;
    private int columns;
    private int lineNumber;

    private EdgeList(Consumer<String> notes) {
        this.notes = notes;
    }

    /**
     * Returns the two ends of the first edge, then those of the second, and so on.
     *
     * @param notes is told of each line that is taken for a title or a header
     * @throws IOException if a line is bad or ambiguous, or there is no edge
     */
    static long[] read(InputStream input, Consumer<String> notes) throws IOException {
        BufferedInputStream bytes = new BufferedInputStream(input);
        BufferedReader lines = new BufferedReader(new InputStreamReader(bytes, charsetOf(bytes)));
        EdgeList list = new EdgeList(notes);
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            list.accept(line);
        }
        if (list.firstEdgeLine == 0) {
            throw new IOException("no edge in " + list.lineNumber + " lines; an edge is two whole numbers, as in 3,7");
        }
        return list.ends.build().toArray();
    }

    private static Charset charsetOf(BufferedInputStream bytes) throws IOException {
        bytes.mark(2);
        int mark = bytes.read() << Byte.SIZE | bytes.read();
        bytes.reset();
        return mark == 0xFEFF || mark == 0xFFFE ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8;
    }

    private void accept(String line) throws IOException {
        lineNumber++;
        if (BIPARTITE.matcher(line).lookingAt()) {
            throw refusal("the graph is bipartite, and numbers each of its two sides from 1; "
                    + "renumber one side, and remove this line");
        } else if (BINARY.matcher(line).find()) {
            throw refusal("this is not text; if the file is compressed, unpack it first, as with gunzip");
        }
        sizeLineFollows |= line.contains("%%MatrixMarket");
        // The normal form has plain spaces and digits for no-break and full-width ones.
        String text = Normalizer.normalize(line.replace("\uFEFF", ""), Normalizer.Form.NFKC);
        text = COMMENT_LINE.matcher(text).matches() ? "" : TAIL.matcher(text).replaceFirst("");
        if (firstEdgeLine == 0 && !columnsAreNamed) {
            // The header or the first edge decides for the file, since a later label may hold any character.
            separators = separatorsOf(text);
        }
        List<String> fields = split(text);
        if (fields.isEmpty() || fields.equals(header)) {
            return;
        }
        if (sizeLineFollows) {
            sizeLineFollows = false;
        } else if (firstEdgeLine == 0 && isHeading(fields)) {
            acceptHeading(fields);
            notes.accept("line " + lineNumber + " is taken for a heading: " + quote(text.strip()));
        } else {
            acceptEdge(fields);
        }
    }

    /** A line with a number where a vertex belongs is an edge, if perhaps a mistyped one. */
    private boolean isHeading(List<String> fields) {
        return IntStream.of(sourceColumn, targetColumn)
                .noneMatch(column -> column < fields.size()
                        && NUMERIC.matcher(fields.get(column)).matches());
    }

    private void acceptHeading(List<String> fields) throws IOException {
        int source = columnNamed(SOURCE, fields);
        int target = columnNamed(TARGET, fields);
        boolean isProse = separators.equals(BLANKS) && Math.abs(source - target) > 1; // "Roads from Leeds to York"
        if (source >= 0 && target >= 0 && !isProse) {
            columnsAreNamed = true;
            sourceColumn = source;
            targetColumn = target;
        } else if (columnsAreNamed) {
            throw refusal("expected an edge of two whole numbers, but found " + quote(String.join(" ", fields)));
        }
        header = fields;
    }

    private static int columnNamed(Pattern name, List<String> fields) {
        for (int column = 0; column < fields.size(); column++) {
            String letters = fields.get(column).toLowerCase(Locale.ROOT).replaceAll("[^a-z]", "");
            if (name.matcher(letters).matches()) {
                return column;
            }
        }
        return -1;
    }

    private void acceptEdge(List<String> fields) throws IOException {
        if (firstEdgeLine == 0) {
            firstEdgeLine = lineNumber;
            columns = fields.size();
        }
        ends.add(vertex(fields, sourceColumn)).add(vertex(fields, targetColumn));
        if (columnsAreNamed) {
            if (fields.size() > header.size()) {
                throw refusal(fields.size() + " columns, but the header has " + header.size());
            }
        } else if (fields.size() != columns) {
            throw refusal(fields.size() + " columns, but line " + firstEdgeLine + " has " + columns);
        } else if (columns > MAX_UNNAMED_COLUMNS || (columns == MAX_UNNAMED_COLUMNS && !header.isEmpty())) {
            throw refusal("which two of the " + columns + " columns are the edge? Name them source and target in a"
                    + " header line");
        }
    }

    private long vertex(List<String> fields, int column) throws IOException {
        if (column >= fields.size() || fields.get(column).isEmpty()) {
            throw refusal("column " + (column + 1) + " is empty, but an edge needs two vertices");
        }
        String field = fields.get(column);
        if (!VERTEX.matcher(field).matches()) {
            throw refusal(quote(field) + " is not a vertex; write a whole number, without thousands separators");
        }
        BigDecimal number = new BigDecimal(field.replace(',', '.'));
        if (number.scale() < 0 && number.precision() > 1) {
            throw refusal(quote(field) + " may have been rounded; write all its digits");
        }
        try {
            return number.longValueExact();
        } catch (ArithmeticException e) {
            throw refusal("vertex " + quote(field) + " is not a whole number of 64 bits");
        }
    }

    /** Returns the fields without their quotes, and without the empty ones that a spreadsheet leaves at the end. */
    private List<String> split(String line) {
        boolean blanks = separators.equals(BLANKS);
        List<String> fields = new ArrayList<>();
        boolean quoted = false;
        for (int start = 0, end = 0; end <= line.length(); end++) {
            if (end == line.length() || (!quoted && separators.indexOf(line.charAt(end)) >= 0)) {
                if (end > start || !blanks) {
                    fields.add(line.substring(start, end).replace("\"", "").strip());
                }
                start = end + 1;
            } else if (line.charAt(end) == '"') {
                quoted = !quoted;
            }
        }
        while (!fields.isEmpty() && fields.getLast().isEmpty()) {
            fields.removeLast();
        }
        return fields;
    }

    /** Tabs, semicolons and bars go before commas, which beside them are decimal or thousands marks. */
    private static String separatorsOf(String line) {
        String bare = QUOTED.matcher(line).replaceAll("x").strip();
        for (String separator : List.of(";", "|", "\t", ",")) {
            if (bare.contains(separator)) {
                return separator;
            }
        }
        return BLANKS;
    }

    private static String quote(String text) {
        String shown = text.length() > MAX_QUOTED_CHARS ? text.substring(0, MAX_QUOTED_CHARS) + "..." : text;
        return '"' + shown.replaceAll("\\p{Cntrl}", " ") + '"';
    }

    private IOException refusal(String reason) {
        return new IOException("line " + lineNumber + ": " + reason);
    }
}
