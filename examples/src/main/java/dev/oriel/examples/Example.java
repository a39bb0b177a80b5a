package dev.oriel.examples;

import dev.oriel.launch.Launcher;
import dev.oriel.launch.RunningJob;

/**
 * A program that checks its own answer. Its constructor reads its {@link Options} and does nothing else, because it
 * also runs in the launcher, where a mistake is reported once and before any rank starts.
 */
public interface Example {
    /** Does one rank's work, and throws if the answer is wrong. */
    void run() throws Exception;

    /** Starts the ranks and returns the job's exit code. An example that kills and restarts ranks does so here. */
    default int launch(Launcher launcher, int ranks) throws Exception {
        try (RunningJob job = launcher.start(ranks)) {
            return job.await();
        }
    }
}
