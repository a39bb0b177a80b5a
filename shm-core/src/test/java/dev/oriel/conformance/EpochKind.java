package dev.oriel.conformance;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;

import dev.oriel.Group;
import dev.oriel.Window;
import java.util.Arrays;
import java.util.function.IntConsumer;

/** The ways to run one round of operations by all ranks, after which each can read its own memory. */
public enum EpochKind {
    FENCE,
    PSCW,
    EXCLUSIVE_LOCK,
    SHARED_LOCK,
    LOCK_ALL;

    /** Hands each target to {@code operations} inside an epoch. The origins are the ranks that target this one. */
    public void run(Window window, Group origins, Group targets, IntConsumer operations) {
        Runnable all = () -> Arrays.stream(targets.toArray()).forEach(operations);
        switch (this) {
            case FENCE -> {
                window.fence();
                all.run();
                window.fence();
            }
            case PSCW -> {
                window.post(origins);
                window.start(targets);
                all.run();
                window.complete();
                window.await();
            }
            case LOCK_ALL ->
                passively(window, () -> {
                    window.lockAll();
                    all.run();
                    window.unlockAll();
                });
            default ->
                passively(window, () -> {
                    for (int target : targets.toArray()) {
                        window.lock(target, this == SHARED_LOCK ? SHARED : EXCLUSIVE);
                        operations.accept(target);
                        window.unlock(target);
                    }
                });
        }
    }

    private static void passively(Window window, Runnable epochs) {
        window.sync();
        window.communicator().barrier();
        epochs.run();
        window.communicator().barrier();
        window.sync();
    }
}
