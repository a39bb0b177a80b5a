package dev.oriel.internal.job;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tidies up after ranks whose JVM exits without closing them. It is registered only while there is such a rank. */
final class ExitHook implements Runnable {
    private static final Set<Job> JOBS = new LinkedHashSet<>();
    private static @Nullable Thread hook;

    private ExitHook() {}

    static synchronized void add(Job job) {
        JOBS.add(job);
        if (hook == null) {
            hook = Thread.ofPlatform().name("oriel-exit").unstarted(new ExitHook());
            try {
                Runtime.getRuntime().addShutdownHook(hook);
            } catch (IllegalStateException _) {
                // The JVM is exiting already. The job still works, and the next start removes what it leaves.
            }
        }
    }

    static synchronized void remove(Job job) {
        if (JOBS.remove(job) && JOBS.isEmpty() && hook != null) {
            try {
                Runtime.getRuntime().removeShutdownHook(hook);
            } catch (IllegalStateException _) {
                // It is running, or has run.
            }
            hook = null;
        }
    }

    /** Returns whether this very process has that rank of the job. */
    static synchronized boolean isOwnRank(JobFolder folder, int rank) {
        for (Job job : JOBS) {
            if (job.rank() == rank && job.folder().path().equals(folder.path())) {
                return true;
            }
        }
        return false;
    }

    private static synchronized List<Job> jobs() {
        return List.copyOf(JOBS);
    }

    @Override
    public void run() {
        List<Job> jobs = jobs();
        for (Job job : jobs) {
            job.noteExiting();
        }
        for (Job job : jobs) {
            job.tidyBeforeExit();
        }
    }
}
