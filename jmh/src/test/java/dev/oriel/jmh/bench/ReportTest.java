package dev.oriel.jmh.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import dev.oriel.jmh.bench.Result.Jvm;
import dev.oriel.jmh.bench.Result.Verdict;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
    private static List<Sample> at(double nanos, double line) {
        return List.of(Sample.of(nanos, line, line), Sample.of(nanos, line * 1.1, line));
    }

    private static List<Result> compare(String name, List<Sample> ours, List<Sample> theirs) {
        Row row = Rows.named(name);
        return Result.against(row, Jvm.FRESH, ours, row.rivals().getFirst(), theirs);
    }

    private static Report report() {
        List<Result> results = new ArrayList<>(compare("put-8b", at(6, Double.NaN), at(30, Double.NaN)));
        results.addAll(compare("fence", at(400, 90), at(500, 90)));
        results.addAll(compare("sweep/put-flush/8", at(8, Double.NaN), at(32, Double.NaN)));
        results.addAll(compare("sweep/put-flush/8192", at(128, Double.NaN), at(128, Double.NaN)));
        return new Report("oriel bench --peers", "a <test>", List.of(), results, List.of(), null);
    }

    @Test
    void comparesOnlySamplesOfTheSameState() {
        List<Sample> ours = new ArrayList<>(at(100, 90));
        ours.addAll(at(450, 410));
        ours.add(Sample.of(1, 90, 410));
        assertThat(compare("fence", ours, at(500, 400))).singleElement().satisfies(result -> {
            assertThat(result.versus().ratio()).isEqualTo(0.9);
            assertThat(result.oriel().samples()).isEqualTo(2);
        });
        assertThat(compare("fence", at(100, 90), at(500, 400))
                        .getFirst()
                        .versus()
                        .verdict())
                .isEqualTo(Verdict.NOT_COMPARABLE);
    }

    @Test
    void tablesShowRatiosTargetsAndVerdicts() {
        assertThat(Tables.of(report()).replaceAll(" +", " "))
                .contains("| put-8b | put, 8 B | 6 ns | | Open MPI | 30 ns | 0.20 | 0.33 | met |")
                .contains("| Open MPI | 500 ns | 0.80 | 0.6 | MISSED |")
                .contains("| put-flush | 8 ns (0.25) | 128 ns (1.00) |")
                .contains("| put-flush | 1 | 64 |");
    }

    @Test
    void jsonHoldsTheWholeReport() {
        assertThat(new Gson().fromJson(report().json(), Report.class)).isEqualTo(report());
    }

    @Test
    void refreshesThePageAndKeepsItsProse(@TempDir Path folder) throws Exception {
        Path page = Files.writeString(folder.resolve("performance.md"), "Before\n");
        ReportFolder.write(report(), folder);
        String first = Files.readString(page) + "After\n";
        Files.writeString(page, first);
        ReportFolder.write(report(), folder);
        assertThat(page).hasContent(first);
        assertThat(first).startsWith("Before\n").contains("(performance/put.svg)");

        assertThat(chartText(folder, "ratios-fresh")).contains("0.20 meets 0.33", "0.80 misses 0.6");
        assertThat(chartText(folder, "put")).contains("put-flush", "8 KiB", "100 GB/s");
    }

    private static String chartText(Path folder, String name) throws Exception {
        return DocumentBuilderFactory.newDefaultInstance()
                .newDocumentBuilder()
                .parse(folder.resolve("performance/" + name + ".svg").toFile())
                .getDocumentElement()
                .getTextContent();
    }

    @Test
    void refusesAFilterThatMatchesNothing() {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        PrintStream out = new PrintStream(text, true);
        assertThat(new Bench(Request.of(List.of("put", "putt"), new Properties()), out, out).run())
                .isEqualTo(2);
        assertThat(text.toString()).contains("No row matches 'putt'");
    }
}
