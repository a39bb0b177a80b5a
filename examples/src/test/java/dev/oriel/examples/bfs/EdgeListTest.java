package dev.oriel.examples.bfs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EdgeListTest {
    private final List<String> notes = new ArrayList<>();

    private long[] read(String text, Charset charset) throws IOException {
        return EdgeList.read(new ByteArrayInputStream(text.getBytes(charset)), notes::add);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1 2\n2 30",
                "  1   2 \n\n 2  30\n",
                "1\t2\r\n2\t30\r\n",
                "1, 2\r2, 30\r",
                "1;2;;\n;;;\n2;30;;\n",
                "1|2\n2|30",
                "\"1\",\"2\"\n\"2\",\"30\"",
                "1\u00A02\n2\u00A030",
                "1.0,2.0\n2.0,+030",
                "1e+00,\uFF12\n2,3.000000e+01",
                "```\n1 2 {'weight': 3, 'kind': 'road'}\n2 30 {}\n```",
                "Roads from Leeds to York\n1 2\n2 30",
                "1 2 0.5\n2 30 7",
                "1;2;0,5\n2;30;7",
                "# nodes: 3\n% 4 5\n1 2 # the first\n// 6 7\n2 30",
                "sep=;\nRoads of the north\n\nvon;nach\n1;2\nvon;nach\n2;30",
                "Source,Target,Label\n1,2,\"a, b; c\"\n2,30",
                "source,target,label\n1,2,a;b|c\n2,30,room #4",
                ",source,target\n0,1,2\n1,2,30",
                "weight\tTo Node\tFrom Node\n\t2\t1\n9\t30\t2",
                "%%MatrixMarket matrix coordinate pattern general\n30 30 2\n1 2\n2 30"
            })
    void theSameEdgesComeOutHoweverTheyWereSaved(String text) throws IOException {
        assertThat(read(text, UTF_8)).containsExactly(1, 2, 2, 30);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aByteOrderMarkDoesNotCostTheFirstEdge(Charset charset) throws IOException {
        assertThat(read("\uFEFF1,2\n2,30\n", charset)).containsExactly(1, 2, 2, 30);
    }

    @Test
    void aHeadingIsSkippedAloud() throws IOException {
        read("\nu v\n1 2", UTF_8);
        assertThat(notes).containsExactly("line 2 is taken for a heading: \"u v\"");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            l 2~2 3                     => line 1: "l" is not a vertex
            1 2~~a b                    => line 3: "a" is not a vertex
            1 2~3                       => line 2: column 2 is empty
            1,2~,3                      => line 2: column 1 is empty
            1;2~1,234;5                 => line 2: "1,234" is not a vertex
            1,2~#N/A,3                  => line 2: "#N/A" is not a vertex
            1,2~#DIV/0!,3               => line 2: "#DIV/0!" is not a vertex
            1.23E+11,3                  => line 1: "1.23E+11" may have been rounded
            1.000 2                     => line 1: "1.000" is not a vertex
            1 2~1,234 5                 => line 2: "1,234" is not a vertex
            1,2~1,234,5                 => line 2: 3 columns, but line 1 has 2
            from,to~1,234,5             => line 2: 3 columns, but the header has 2
            1 2 3 4                     => line 1: which two of the 4 columns
            id,a,b~0,1,2                => line 2: which two of the 3 columns
            from,to~ann,bob~1,2         => line 2: expected an edge
            1 99999999999999999999      => line 1: vertex "99999999999999999999" is not a whole number
            ann bob~bob cy              => no edge in 2 lines
            ''                          => no edge in 0 lines
            """)
    void aBadOrAmbiguousLineIsNamed(String lines, String message) {
        assertThatThrownBy(() -> read(lines.replace('~', '\n'), UTF_8))
                .isInstanceOf(IOException.class)
                .hasMessageStartingWith(message);
    }

    @Test
    void aBipartiteOrACompressedFileIsRefused() {
        assertThatThrownBy(() -> read("% bip unweighted\n1 1\n", UTF_8)).hasMessageContaining("bipartite");
        assertThatThrownBy(() -> read("\037\213\010\0", UTF_8)).hasMessageContaining("gunzip");
    }
}
