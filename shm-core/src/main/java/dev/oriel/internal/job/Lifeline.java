package dev.oriel.internal.job;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.sys.Errno;
import dev.oriel.internal.sys.Futex;
import dev.oriel.internal.sys.Memory;
import java.lang.foreign.Arena;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * The thread whose life is the rank's: it owns the rank's robust word, which the kernel marks when the process dies.
 * Having nothing else to do, it also ends the process when any rank aborts the job.
 */
final class Lifeline implements Runnable {
    private static final int ABORTED = 0x100;
    private static final long SLICE = Futex.constantTimeout(1_000_000_000);

    private static volatile @Nullable Runnable lastWords;

    private final JobFile file;
    private final int rank;
    private final int incarnation;
    private final Semaphore progress = new Semaphore(0);
    private int threadId;
    private volatile boolean cut;
    private volatile boolean abortsItself;

    private Lifeline(JobFile file, int rank, int incarnation) {
        this.file = file;
        this.rank = rank;
        this.incarnation = incarnation;
    }

    /** Makes this process the given incarnation of the rank, alive. */
    static Lifeline attach(JobFile file, int rank, int incarnation) {
        Lifeline lifeline = new Lifeline(file, rank, incarnation);
        Thread.ofPlatform()
                .name("oriel-lifeline")
                .daemon()
                .inheritInheritableThreadLocals(false)
                .start(lifeline);
        lifeline.progress.acquireUninterruptibly();
        if (lifeline.threadId <= 0) {
            throw new RmaException(
                    ErrorClass.UNSUPPORTED_OPERATION,
                    "Oriel needs robust futexes, and set_robust_list failed: " + Errno.describe(lifeline.threadId));
        }
        return lifeline;
    }

    @Override
    public void run() {
        try (Arena arena = Arena.ofConfined()) {
            threadId = Futex.own(file.field(rank, JobLayout.STATUS_OFFSET), arena);
            if (threadId > 0) {
                // By this thread: another could store it after the kernel had buried this one and found nothing.
                file.setStatus(rank, incarnation, threadId);
                progress.release();
                watch();
                Futex.disown();
            }
        } finally {
            progress.release();
        }
    }

    private void watch() {
        long bell = file.field(JobLayout.LIFELINE_BELL_OFFSET);
        while (true) {
            int armed = Bell.arm(bell);
            if (cut) {
                return;
            }
            haltIfAborted();
            Futex.await(bell, armed, SLICE);
        }
    }

    /** Tells a rank to halt with an exit code. It does so at the next {@link #ringAll}, or within a second. */
    static void orderAbort(JobFile file, int rank, int code) {
        Memory.compareAndSetInt(file.field(rank, JobLayout.ABORT_OFFSET), 0, ABORTED | (code & 0xff));
    }

    void ringAll() {
        Bell.ring(file.field(JobLayout.LIFELINE_BELL_OFFSET));
    }

    static void beforeObeyingAbort(Runnable action) {
        lastWords = action;
    }

    /** Of two ranks that abort at once, each may be halted by the other, and is a cause all the same. */
    void noteOwnAbort() {
        abortsItself = true;
    }

    void haltIfAborted() {
        int abort = Memory.getIntVolatile(file.field(rank, JobLayout.ABORT_OFFSET));
        if (abort != 0) {
            Runnable action = lastWords;
            if (action != null && !abortsItself) {
                action.run();
            }
            Runtime.getRuntime().halt(abort & 0xff);
        }
    }

    /** Marks the rank as having left, and waits until the thread no longer touches the file. */
    void cut() {
        file.setStatus(rank, incarnation, 0);
        cut = true;
        ringAll();
        progress.acquireUninterruptibly();
    }
}
