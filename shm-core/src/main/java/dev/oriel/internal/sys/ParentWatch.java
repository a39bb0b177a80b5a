package dev.oriel.internal.sys;

import java.util.concurrent.locks.LockSupport;

/**
 * Has the kernel kill this process when its parent ends. The request lasts only as long as the thread that makes it, so
 * it is made by a thread that never ends. It fires when the parent's thread that started this process ends, so that
 * thread must stay alive too.
 */
public final class ParentWatch extends Thread {
    private static final int PR_SET_PDEATHSIG = 1;
    private static final int SIGKILL = 9;

    private final long parentPid;

    private ParentWatch(long parentPid) {
        super("oriel-parent-watch");
        this.parentPid = parentPid;
        setDaemon(true);
    }

    /** Starts the watch, without waiting for it: a parent that is gone by the time it stands is noticed too. */
    public static void follow(long parentPid) {
        new ParentWatch(parentPid).start();
    }

    @Override
    public void run() {
        Linux.call(Syscall.PRCTL, PR_SET_PDEATHSIG, SIGKILL, 0);
        if (Linux.call(Syscall.GETPPID, 0, 0, 0) != parentPid) {
            Runtime.getRuntime().halt(128 + SIGKILL);
        }
        while (true) {
            LockSupport.park();
            boolean _ = Thread.interrupted();
        }
    }
}
