package dev.oriel.bench;

import dev.oriel.bench.reports.Result.Jvm;
import dev.oriel.bench.workloads.Row;
import dev.oriel.bench.workloads.Row.Section;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * What {@code oriel bench} was asked for. The command passes its filters as arguments and the rest as properties.
 *
 * @param lib the installation's folder of jars
 */
record Request(
        List<String> filters,
        boolean list,
        boolean peers,
        boolean all,
        boolean thorough,
        boolean scaling,
        List<Jvm> jvms,
        @Nullable Path json,
        @Nullable Path report,
        Path lib) {

    static Request of(List<String> filters, Properties properties) {
        String jvm = properties.getProperty("oriel.bench.jvm");
        return new Request(
                filters,
                Boolean.parseBoolean(properties.getProperty("oriel.bench.list")),
                Boolean.parseBoolean(properties.getProperty("oriel.bench.peers")),
                Boolean.parseBoolean(properties.getProperty("oriel.bench.all")),
                Boolean.parseBoolean(properties.getProperty("oriel.bench.long")),
                Boolean.parseBoolean(properties.getProperty("oriel.bench.scaling")),
                jvm == null ? List.of(Jvm.values()) : List.of(Jvm.valueOf(jvm)),
                path(properties.getProperty("oriel.bench.json")),
                path(properties.getProperty("oriel.bench.report")),
                Path.of(properties.getProperty("oriel.lib", "lib")));
    }

    private static @Nullable Path path(@Nullable String text) {
        return text == null ? null : Path.of(text);
    }

    boolean wants(Section section, String name) {
        if (section == Section.SCALING ? scaling : all) {
            return true;
        }
        return filters.isEmpty()
                ? list || Row.HEADLINES.contains(name) || name.equals(FixedRates.NAME)
                : filters.stream().anyMatch(filter -> selects(filter, section, name));
    }

    /** A filter is the name of a section or of a row, or the start of a row's up to a dash or a slash. */
    static boolean selects(String filter, Section section, String name) {
        return filter.equals(section.name().toLowerCase(Locale.ROOT))
                || name.equals(filter)
                || name.startsWith(filter + "-")
                || name.startsWith(filter + "/");
    }

    /** Returns the command that repeats the measurements. */
    String command() {
        return "oriel bench" + (peers ? " --peers" : "") + (all ? " --all" : "") + (thorough ? " --long" : "")
                + (scaling ? " --scaling" : "")
                + (jvms.size() == 1 ? " --jvm " + jvms.getFirst().name().toLowerCase(Locale.ROOT) : "")
                + (filters.isEmpty() ? "" : " " + String.join(" ", filters));
    }
}
