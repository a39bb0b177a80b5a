package dev.oriel.internal.launch;

import java.time.Duration;

/** One process of a rank, from its start until its output is delivered. */
final class RankProcess {
    private final int rank;
    private final Process process;
    private final OutputPump out;
    private final OutputPump err;
    private volatile boolean killed;

    RankProcess(int rank, Process process, MergedOutput out, MergedOutput err, boolean showsPrompts) {
        this.rank = rank;
        this.process = process;
        this.out = new OutputPump(
                rank, process.getInputStream(), out, showsPrompts ? OutputPump.Stream.PROMPTS : OutputPump.Stream.OUT);
        this.err = new OutputPump(rank, process.getErrorStream(), err, OutputPump.Stream.ERR);
    }

    /** Starts to carry the output. {@code onEnd} runs once the process has ended and its notices are in. */
    void watch(Runnable onEnd) {
        out.start();
        err.start();
        Thread.ofPlatform().name("oriel-rank-" + rank).daemon().start(() -> {
            awaitEnd();
            onEnd.run();
        });
    }

    /** Waits until the process has ended and its output is delivered. */
    void awaitEnd() {
        try {
            process.waitFor();
            out.awaitEnd();
            err.awaitEnd();
        } catch (InterruptedException _) {
            awaitEnd(); // the job cannot end without this thread's word
        }
    }

    int rank() {
        return rank;
    }

    /** Signals go through the handle, because {@link Process#destroy} would also close the pipes, unread. */
    ProcessHandle handle() {
        return process.toHandle();
    }

    int exitCode() {
        return process.exitValue();
    }

    /** Returns whether a failure of this process is its own, and not the echo of another's. */
    boolean failedByItself() {
        return !err.received(Notice.SAW_PEER_FAIL) && !err.received(Notice.CANNOT_START) && !obeyedAbort();
    }

    boolean obeyedAbort() {
        return err.received(Notice.OBEYS_ABORT);
    }

    /** Shows what was held back of the process's last words, and how it ended. */
    void report(MergedOutput messages, String consequence) {
        err.showHeldBack();
        if (!err.received(Notice.CANNOT_START)) {
            messages.say("rank " + rank + " (pid " + process.pid() + ") exited with code " + exitCode() + signalName()
                    + (obeyedAbort() ? " because another rank aborted" : consequence));
        }
    }

    /** Kills the process unless it has ended. */
    void kill() {
        if (process.isAlive()) {
            killed = true; // first: another thread reports the exit
            handle().destroyForcibly();
        }
    }

    /** Says so if it had to be killed. */
    void reportKill(MergedOutput messages, Duration grace) {
        if (killed) {
            messages.say("rank " + rank + " (pid " + process.pid() + ") was killed, since it still ran "
                    + grace.toMillis() / 1000.0 + " s after SIGTERM; --grace allows more");
        }
    }

    private String signalName() {
        return switch (exitCode() - 128) {
            case 1 -> " (SIGHUP)";
            case 2 -> " (SIGINT)";
            case 6 -> " (SIGABRT)";
            case 7 -> " (SIGBUS)";
            case 9 -> " (SIGKILL)";
            case 10 -> " (SIGUSR1)";
            case 11 -> " (SIGSEGV)";
            case 15 -> " (SIGTERM)";
            default -> "";
        };
    }
}
