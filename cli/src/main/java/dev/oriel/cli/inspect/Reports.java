package dev.oriel.cli.inspect;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.oriel.internal.inspect.JobReport;
import dev.oriel.internal.inspect.JobSnapshot;
import java.util.List;
import java.util.stream.Collectors;

/** Describes an {@link Inspection}, for people and as JSON. */
public final class Reports {
    private Reports() {}

    /** Returns one object, with the keys of the job's snapshot and then the others. */
    public static String json(Inspection inspection) {
        return inAscii(flattened(inspection));
    }

    public static String json(List<Inspection> inspections) {
        JsonArray all = new JsonArray();
        inspections.forEach(inspection -> all.add(flattened(inspection)));
        return inAscii(all);
    }

    private static JsonObject flattened(Inspection inspection) {
        JsonObject contents = gson().toJsonTree(inspection).getAsJsonObject();
        JsonObject job = contents.remove("job").getAsJsonObject();
        job.asMap().putAll(contents.asMap());
        return job;
    }

    private static Gson gson() {
        return new GsonBuilder()
                .setPrettyPrinting()
                .serializeNulls()
                .disableHtmlEscaping()
                .create();
    }

    /** That is right whatever the terminal's encoding. */
    private static String inAscii(JsonElement tree) {
        String json = gson().toJson(tree);
        return json.chars()
                .mapToObj(c -> c < 0x80 ? Character.toString(c) : String.format("\\u%04x", c))
                .collect(Collectors.joining());
    }

    /** Returns all that is known of one job. */
    public static String details(Inspection inspection) {
        JobSnapshot job = inspection.job();
        return JobReport.overview(job)
                + new Traffic().describe(inspection, 0, Integer.MAX_VALUE)
                + JobReport.windows(job, window -> heading(inspection, window));
    }

    private static String heading(Inspection inspection, JobSnapshot.Window window) {
        boolean isNamed = window.flavor().equals("named");
        if (isNamed && inspection.channels().contains(window.name())) {
            return "Channel " + JobReport.title(window) + ": " + JobReport.use(window);
        } else if (isNamed && inspection.mapSizes().containsKey(window.name())) {
            return "Map " + JobReport.title(window) + ": " + JobReport.use(window);
        } else if (isNamed && inspection.servers().contains(window.name())) {
            return "Server " + JobReport.title(window) + ": " + JobReport.bytes(window.memoryBytes());
        }
        return JobReport.heading(window);
    }
}
