package dev.oriel.internal.launch;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.launch.RankBinder.Seat;
import dev.oriel.internal.launch.RankBinder.Seating;
import dev.oriel.launch.BindTo;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * Binds the ranks of one job, in two steps.
 *
 * <p>A process inherits the CPUs of the thread that starts it. So the launcher's thread moves to the rank's node for
 * that moment, and the JVM sizes its thread pools and touches its heap there from its first instruction.
 *
 * <p>The main thread then pins itself. The collector's and the compiler's threads keep the wider set, and so do those
 * that the JVM adds later, because it is they and the VM thread that start them.
 */
public final class Bindings {
    private static final String MAIN_CPUS = "oriel.rank.cpus";
    private static final String STRICT = "oriel.rank.strict";
    private static final String REPORT = "oriel.rank.report";

    /** What the user has asked for. */
    public record Request(BindTo unit, @Nullable String plan, boolean strict, boolean report) {}

    private final Request request;
    private final @Nullable RankBinder binder;
    private final Seating seating;

    /** Plans the job. With nothing to do it does not even look for a binder, which would open every jar. */
    Bindings(Request request, int size) {
        this.request = request;
        if (request.unit() == BindTo.NONE && request.plan() != null) {
            throw new RmaException(
                    ErrorClass.ARG, "The CPUs are given as \"" + request.plan() + "\", but ranks are bound to none");
        }
        boolean binds = request.unit() == BindTo.CORE
                || request.plan() != null
                || (request.unit() == BindTo.NUMA && hasSeveralNodes());
        binder = binds ? findBinder() : null;
        seating = binder == null ? new Seating(List.of(), null) : binder.seat(request.unit(), request.plan(), size);
        if (request.strict() && seating.shortfall() != null) {
            throw new RmaException(ErrorClass.SIZE, "Binding is strict, but " + seating.shortfall());
        }
    }

    private static boolean hasSeveralNodes() {
        try (InputStream online = new FileInputStream("/sys/devices/system/node/online")) {
            String nodes = new String(online.readAllBytes(), StandardCharsets.US_ASCII);
            return nodes.contains("-") || nodes.contains(",");
        } catch (IOException _) {
            return false; // a kernel without NUMA
        }
    }

    private static RankBinder findBinder() {
        return ServiceLoader.load(RankBinder.class)
                .findFirst()
                .orElseThrow(() -> new RmaException(
                        ErrorClass.UNSUPPORTED_OPERATION, "Binding ranks needs oriel-affinity on the class path"));
    }

    /** Says how the plan falls short of the request, if it does. */
    void warn(MergedOutput messages) {
        String shortfall = seating.shortfall();
        if (shortfall != null) {
            messages.say(shortfall);
        }
    }

    /** Starts a rank's JVM on its CPUs, and tells it what {@link #bindThisRank} has to do. */
    Process start(int rank, ProcessBuilder builder, MergedOutput messages) throws IOException {
        if (request.report()) {
            setProperty(builder, REPORT, "true");
        }
        if (binder == null) {
            return builder.start();
        }
        Seat seat = seating.seats().get(rank);
        if (seat.mainCpus() != null) {
            setProperty(builder, MAIN_CPUS, seat.mainCpus());
            setProperty(builder, STRICT, Boolean.toString(request.strict()));
        }
        String own = binder.threadCpus();
        try {
            binder.confine(seat.processCpus());
        } catch (RmaException e) {
            if (request.strict()) {
                throw e;
            }
            messages.say("rank " + rank + " is not kept on its node. " + e.getMessage());
        }
        try {
            return builder.start();
        } finally {
            binder.confine(own);
        }
    }

    private static void setProperty(ProcessBuilder java, String name, String value) {
        java.command().add(1, "-D" + name + "=" + value);
    }

    /** Runs on a rank's main thread before the program. Returns false if the program must not run. */
    static boolean bindThisRank() {
        String cpus = System.getProperty(MAIN_CPUS);
        if (cpus != null) {
            try {
                findBinder().confine(cpus);
            } catch (RmaException e) {
                say(" is not pinned. " + e.getMessage());
                if (Boolean.getBoolean(STRICT)) {
                    return false;
                }
            }
        }
        if (Boolean.getBoolean(REPORT)) {
            try {
                say(": " + findBinder().describe());
            } catch (RmaException e) {
                say(" cannot report its binding. " + e.getMessage());
            }
        }
        return true;
    }

    private static void say(String aboutRank) {
        System.err.println("oriel: rank " + System.getenv("ORIEL_RANK") + aboutRank);
    }
}
