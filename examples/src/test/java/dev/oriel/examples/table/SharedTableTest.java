package dev.oriel.examples.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.examples.Examples;
import dev.oriel.examples.Examples.WithOneTwoAndFiveRanks;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

class SharedTableTest {
    @WithOneTwoAndFiveRanks
    void theTableCostsItsSizeOnceAndCopiesCostItForEachRank(int ranks) throws Exception {
        String output = Examples.output("table", ranks, "--mib", "16");
        assertThat(output).contains("every answer was right").containsPattern("one shared table +16 MiB");
        Matcher copies = Pattern.compile("a copy for each +(\\d+) MiB").matcher(output);
        assertThat(copies.find()).isTrue();
        // This figure is the growth of whole JVMs, which also give pages back and share their libraries' with others.
        assertThat(Integer.parseInt(copies.group(1))).isGreaterThan(12 * ranks);
    }
}
