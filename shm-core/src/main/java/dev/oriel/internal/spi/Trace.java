package dev.oriel.internal.spi;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.internal.job.Job;
import dev.oriel.internal.job.JobLayout;
import dev.oriel.internal.job.Settings;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.window.OpenWindow;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;

/** The switch for tracing, and the log of each rank in this process. Every hook is guarded by {@link #ON}. */
public final class Trace {
    public static final String SETTING = "ORIEL_TRACE";
    public static final String SITES_SETTING = "ORIEL_TRACE_SITES";

    private static final String DIRECTORY = Settings.system().text(SETTING).orElse("");

    /** A constant to the JIT, so a hook that it guards leaves no code behind. */
    public static final boolean ON = !DIRECTORY.isEmpty();

    private static final Map<Job, Tracer.Log> LOGS = new ConcurrentHashMap<>();

    private Trace() {}

    /** Starts the log of a rank that has just entered its job. If that fails, the rank leaves again. */
    public static void begin(Job job) {
        try {
            long created = Memory.getLong(job.file().field(JobLayout.CREATED_OFFSET));
            Tracer.Log log = tracer().open(
                            DIRECTORY,
                            Settings.system().flag(SITES_SETTING).orElse(false),
                            new Tracer.Subject(
                                    job.folder().name(), created, job.rank(), job.size(), job.incarnation()));
            LOGS.put(job, log);
            job.adopt(() -> {
                LOGS.remove(job);
                log.close();
            });
        } catch (RuntimeException e) {
            job.leave();
            throw e;
        }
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

    /** Records that a window has been opened. */
    public static void opened(Job job, long window, String name, boolean byName) {
        Tracer.Log log = LOGS.get(job);
        if (log != null) {
            log.opened(window, name, byName);
        }
    }

    /** Records an event that touches no memory. */
    public static void record(Job job, TraceEvent event, long scope, int peer, long offset) {
        record(job, event, scope, peer, offset, 0, 0, 0);
    }

    /** Records an event, unless the rank has left. */
    public static void record(
            Job job, TraceEvent event, long scope, int peer, long offset, long length, long stride, long repeats) {
        Tracer.Log log = LOGS.get(job);
        if (log != null) {
            log.record(event, scope, peer, offset, length, stride, repeats);
        }
    }

    /** Records that this process has learnt of a rank's end, after which it may rightly touch what that rank did. */
    public static void failure() {
        LOGS.keySet().forEach(job -> record(job, TraceEvent.FAILURE, 0, -1, 0));
    }

    /**
     * Marks order that passes through a window's memory by other means than its calls. Call it before a message is
     * published, and after one is seen but before the program is given it.
     */
    public static void message(Window window) {
        OpenWindow.behind(window).trace().mark(TraceEvent.MESSAGE);
    }
}
