package dev.oriel.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import dev.oriel.bench.reports.Figure;
import dev.oriel.bench.reports.Report;
import dev.oriel.bench.reports.Report.RateRun;
import dev.oriel.bench.reports.ReportFolder;
import dev.oriel.bench.reports.Result;
import dev.oriel.bench.reports.Result.Jvm;
import dev.oriel.bench.reports.Result.Verdict;
import dev.oriel.bench.reports.Sample;
import dev.oriel.bench.reports.Tables;
import dev.oriel.bench.workloads.Row;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.DoubleStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.HdrHistogram.Histogram;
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
        Histogram latencies = new Histogram(3);
        latencies.recordValue(250);
        List<RateRun> latency = List.of(RateRun.of("Oriel one way", 1000, latencies));
        return new Report("oriel bench --peers", "a <test>", List.of(), results, latency, List.of(), null);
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
                .contains("| put-flush | 1 | 64 |")
                .contains("| Oriel one way | 1,000 | 250 ns |");
    }

    @Test
    void aFigureIsTheMedian() {
        assertThat(Figure.of(DoubleStream.of(9, 1, 5, 2, 70)
                                .mapToObj(Sample::once)
                                .toList())
                        .nanos())
                .isEqualTo(5);
    }

    @Test
    void runsTheHeadlinesUnlessAskedForMore() {
        Properties options = new Properties();
        assertThat(wanted(options)).containsExactlyInAnyOrderElementsOf(Row.HEADLINES);
        options.setProperty("oriel.bench.all", "true");
        assertThat(wanted(options)).contains("cas", "sweep/put-flush/8").noneMatch(row -> row.startsWith("scaling"));
        options.setProperty("oriel.bench.scaling", "true");
        assertThat(wanted(options)).hasSameSizeAs(Rows.all());
    }

    private static List<String> wanted(Properties options) {
        Request request = Request.of(List.of(), options);
        return Rows.all().stream()
                .filter(row -> request.wants(row.section(), row.name()))
                .map(Row::name)
                .toList();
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
        assertThat(first)
                .startsWith("Before\n")
                .containsPattern("put, 8 B +\\| 6 ns +\\| Open MPI +\\| 30 ns +\\| 0.20");
        assertThat(folder.resolve("performance/rows.md")).content().contains("put-flush", "(put.svg)");
        assertThat(folder.resolve("performance/latency/Oriel+one+way-1000.hlog"))
                .isNotEmptyFile();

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
