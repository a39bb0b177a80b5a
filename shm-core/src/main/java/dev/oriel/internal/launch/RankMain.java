package dev.oriel.internal.launch;

import dev.oriel.RankFailedException;
import dev.oriel.internal.job.Failures;
import dev.oriel.internal.job.Job;
import dev.oriel.internal.sys.ParentWatch;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/** The main class of every launched rank. Its arguments are the launcher's pid, the user's class and its arguments. */
public final class RankMain {
    private static volatile boolean mayReportPeerFailure;

    private RankMain() {}

    public static void main(String[] args) {
        ParentWatch.follow(Long.parseLong(args[0]));
        System.setProperty(Placement.TAKEN, "true");
        if (!Bindings.bindThisRank()) {
            System.exit(1);
        }
        mayReportPeerFailure = true;
        Failures.setListener(new FailureNotice());
        Job.beforeObeyingAbort(new AbortNotice());
        try {
            MainMethod.of(args[1]).invoke(Arrays.copyOfRange(args, 2, args.length));
        } catch (InvocationTargetException e) {
            die(e.getCause() == null ? e : e.getCause());
        } catch (ExceptionInInitializerError e) {
            die(e);
        } catch (ReflectiveOperationException | LinkageError e) {
            Notice.CANNOT_START.send();
            System.err.println("oriel: Cannot run " + args[1] + ": " + reason(e));
            System.exit(1);
        }
    }

    /**
     * Tells the launcher that this rank has learnt of another's failure. However this rank then
     * exits, it is not taken for the first to fail.
     */
    private static void notePeerFailure() {
        if (mayReportPeerFailure) {
            mayReportPeerFailure = false; // a race only repeats the notice
            Notice.SAW_PEER_FAIL.send();
        }
    }

    private static String reason(Throwable e) {
        return switch (e) {
            case ClassNotFoundException _ -> "there is no such class on the class path";
            case NoSuchMethodException _ -> String.valueOf(e.getMessage());
            default -> e.toString();
        };
    }

    /** Reports as the JVM would, but then exits: threads that linger must not keep a failed rank alive. */
    private static void die(Throwable failure) {
        try {
            if (comesFromPeer(failure)) {
                notePeerFailure();
                Notice.DIES_OF_PEER.send();
            }
            hideOwnFrames(failure);
            Thread thread = Thread.currentThread();
            thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
        } finally {
            System.exit(1);
        }
    }

    private static boolean comesFromPeer(Throwable failure) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable cause = failure; cause != null && seen.add(cause); cause = cause.getCause()) {
            if (cause instanceof RankFailedException) {
                return true;
            }
        }
        return false;
    }

    private static void hideOwnFrames(Throwable failure) {
        StackTraceElement[] frames = failure.getStackTrace();
        int kept = frames.length;
        while (kept > 1 && isOwn(frames[kept - 1].getClassName())) {
            kept--;
        }
        failure.setStackTrace(Arrays.copyOf(frames, kept));
    }

    private static boolean isOwn(String className) {
        return className.equals(RankMain.class.getName())
                || className.equals(MainMethod.class.getName())
                || className.startsWith("java.lang.reflect.")
                || className.startsWith("jdk.internal.reflect.");
    }

    /** Not a lambda, whose linking every rank would pay for as it starts. */
    private static final class AbortNotice implements Runnable {
        @Override
        public void run() {
            Notice.OBEYS_ABORT.send();
        }
    }

    private static final class FailureNotice implements Runnable {
        @Override
        public void run() {
            notePeerFailure();
        }
    }
}
