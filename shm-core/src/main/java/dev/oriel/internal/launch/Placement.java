package dev.oriel.internal.launch;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.config.Settings;
import dev.oriel.internal.job.JobFolder;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Where a launcher has put this process: its job on this host, and its rank in it.
 *
 * @param hasOtherHosts whether the launch has more ranks elsewhere
 */
public record Placement(String job, int rank, int size, boolean hasOtherHosts) {
    /** Names the rank that Oriel's launcher has given out. A rank's children inherit it with the other variables. */
    static final String LAUNCHED = "ORIEL_LAUNCHED";
    /** The same as a system property, which children do not inherit, and which only the rank's own JVM has. */
    static final String TAKEN = "oriel.launched.here";

    static String launched(String job, int rank) {
        return job + "/" + rank;
    }

    /** Reads Oriel's variables, or else another launcher's. With none, the process is a job of one. */
    public static Placement from(Settings settings) {
        Optional<String> job = settings.text("ORIEL_JOB");
        OptionalInt rank = settings.integer("ORIEL_RANK", 0, Integer.MAX_VALUE);
        OptionalInt size = settings.integer("ORIEL_SIZE", 1, Integer.MAX_VALUE);
        if (job.isPresent() && rank.isPresent() && size.isPresent()) {
            boolean isInherited = settings.text(LAUNCHED).orElse("").equals(launched(job.get(), rank.getAsInt()))
                    && System.getProperty(TAKEN) == null;
            return isInherited ? alone() : new Placement(job.get(), rank.getAsInt(), size.getAsInt(), false);
        }
        if (job.isPresent() || rank.isPresent() || size.isPresent()) {
            String missing = job.isEmpty() ? "ORIEL_JOB" : rank.isEmpty() ? "ORIEL_RANK" : "ORIEL_SIZE";
            throw new RmaException(
                    ErrorClass.ARG, missing + " is not set: ORIEL_JOB, ORIEL_RANK and ORIEL_SIZE go together");
        }
        Placement foreign = new ForeignLaunchers(settings).placement();
        return foreign != null ? foreign : alone();
    }

    private static Placement alone() {
        return new Placement("alone-" + Long.toHexString(JobFolder.randomId()), 0, 1, false);
    }
}
