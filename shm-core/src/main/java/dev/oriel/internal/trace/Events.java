package dev.oriel.internal.trace;

import java.lang.System.Logger.Level;
import jdk.jfr.FlightRecorder;

/**
 * Tells the JDK Flight Recorder of joins, deaths, recoveries and long waits, and the logger {@code dev.oriel} of deaths
 * and recoveries. Until someone starts the recorder, none of its machinery is loaded.
 */
public final class Events {
    /** A shorter wait is no event. */
    public static final long LONG_WAIT_NANOS = 10_000_000;

    private static final boolean HAS_RECORDER =
            ModuleLayer.boot().findModule("jdk.jfr").isPresent();

    private Events() {}

    public static boolean mayBeRecorded() {
        return HAS_RECORDER && FlightRecorder.isInitialized();
    }

    public static void joined(String job, int rank, int incarnation) {
        if (mayBeRecorded()) {
            RecordedEvents.joined(job, rank, incarnation);
        }
    }

    /** The caller watches the peers, and must go on even if the heap is full. */
    public static void sawDeath(String job, int rank, int incarnation) {
        try {
            if (mayBeRecorded()) {
                RecordedEvents.sawDeath(job, rank, incarnation);
            }
            log("Rank " + rank + " of job \"" + job + "\" has died, in its incarnation " + incarnation);
        } catch (OutOfMemoryError | LinkageError _) {
            // The event is lost.
        }
    }

    /** Records a recovery. This is called during a repair, which must continue even if the heap is full. */
    public static void recovered(String job, String what) {
        try {
            if (mayBeRecorded()) {
                RecordedEvents.recovered(job, what);
            }
            log("Job \"" + job + "\": this rank has " + what);
        } catch (OutOfMemoryError | LinkageError _) {
            // The event is lost.
        }
    }

    /** Call it only if it {@link #mayBeRecorded}. The wait is over, and its outcome stands even if the heap is full. */
    public static void waited(String kind, long nanos) {
        try {
            RecordedEvents.waited(kind, nanos);
        } catch (OutOfMemoryError | LinkageError _) {
            // The event is lost.
        }
    }

    /** A logger may block, or be slow to start, while other processes wait for the caller. */
    private static void log(String message) {
        Thread.ofPlatform()
                .name("oriel-log")
                .daemon()
                .inheritInheritableThreadLocals(false)
                .uncaughtExceptionHandler((_, _) -> {})
                .start(() -> System.getLogger("dev.oriel").log(Level.DEBUG, message));
    }
}
