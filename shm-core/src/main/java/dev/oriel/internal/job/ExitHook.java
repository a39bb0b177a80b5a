package dev.oriel.internal.job;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Removes the files of jobs whose last rank ends normally without closing its communicator. */
final class ExitHook implements Runnable {
    private static final Set<Job> JOBS = ConcurrentHashMap.newKeySet();

    static {
        try {
            Runtime.getRuntime().addShutdownHook(new Thread(new ExitHook(), "oriel-exit"));
        } catch (IllegalStateException _) {
            // The JVM is exiting already. The job still works, and the next start removes what it leaves.
        }
    }

    private ExitHook() {}

    static void add(Job job) {
        JOBS.add(job);
    }

    static void remove(Job job) {
        JOBS.remove(job);
    }

    @Override
    public void run() {
        for (Job job : JOBS) {
            job.exit();
        }
    }
}
