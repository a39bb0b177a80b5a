package dev.oriel.internal.trace;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.config.Settings;
import java.util.ServiceLoader;

/** The switch for tracing. Every hook is guarded by {@link #ON}. */
public final class Trace {
    public static final String SETTING = "ORIEL_TRACE";
    public static final String SITES_SETTING = "ORIEL_TRACE_SITES";

    private static final String DIRECTORY = Settings.system().text(SETTING).orElse("");

    /** A constant to the JIT, so a hook that it guards leaves no code behind. */
    public static final boolean ON = !DIRECTORY.isEmpty();

    private Trace() {}

    /** Starts the log of a rank that has just entered its job. */
    public static Tracer.Log open(Tracer.Subject subject) {
        return tracer().open(DIRECTORY, Settings.system().flag(SITES_SETTING).orElse(false), subject);
    }

    /** Returns the tracer on the class path, or throws. */
    public static Tracer tracer() {
        return ServiceLoader.load(Tracer.class, Tracer.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new RmaException(
                        ErrorClass.UNSUPPORTED_OPERATION,
                        "ORIEL_TRACE is set, and tracing needs dev.oriel:oriel-ipc and net.openhft:chronicle-queue on"
                                + " the class path"));
    }
}
