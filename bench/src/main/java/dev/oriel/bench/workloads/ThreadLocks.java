package dev.oriel.bench.workloads;

import dev.oriel.SharedLock;
import dev.oriel.jmh.Workload;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;

/** Uncontended locks that belong to threads. */
public final class ThreadLocks {
    private ThreadLocks() {}

    public static ReadWriteLock shared(Rig rig) {
        return rig.window(SharedLock.byteSize(rig.comm().size())).sharedLock(rig.next(), 0);
    }

    public static Workload lockAndUnlock(Lock lock) {
        return steps -> {
            for (int i = 0; i < steps; i++) {
                lock.lock();
                try {
                    // nothing: the lock is the work
                } finally {
                    lock.unlock();
                }
            }
        };
    }
}
