package dev.oriel.conformance;

import static dev.oriel.LockType.EXCLUSIVE;
import static dev.oriel.LockType.SHARED;
import static dev.oriel.conformance.Fixtures.refused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.LockAbandonedException;
import dev.oriel.LockHandle;
import dev.oriel.Window;
import dev.oriel.junit.RankTest;

class LockHandleTest {
    @RankTest(ranks = 3)
    void excludesForTheLengthOfItsBlock(Communicator comm) {
        try (Window window = Window.allocate(comm, 8, 8)) {
            for (int i = 0; i < 1000; i++) {
                try (var _ = window.locked(2, EXCLUSIVE)) {
                    window.putLong(2, 0, window.getLong(2, 0) + 1);
                }
            }
            comm.barrier();
            try (var _ = window.locked(2, SHARED)) {
                assertThat(window.getLong(2, 0)).isEqualTo(3000);
            }
        }
    }

    @RankTest(ranks = 1)
    void unlocksAfterAnExceptionAndIsReused(Communicator comm) {
        try (Window window = Window.allocate(comm, 8, 8)) {
            refused(ErrorClass.RMA_RANGE, () -> {
                try (var _ = window.locked(0, EXCLUSIVE)) {
                    window.putLong(0, 1, 0);
                }
            });
            assertThat(window.lockHolders(0)).isEqualTo(Group.of());
            refused(ErrorClass.RANK, () -> window.locked(1, SHARED));

            for (int target : new int[] {0, Window.PROC_NULL}) {
                LockHandle first = window.locked(target, SHARED);
                first.close();
                try (LockHandle second = window.locked(target, EXCLUSIVE)) {
                    assertThat(second).isSameAs(first);
                }
            }
        }
    }

    @RankTest(ranks = 1)
    void doesNothingOnceTheLockIsGone(Communicator comm) {
        Window window = Window.allocate(comm, 8, 8);
        LockHandle handle = window.locked(0, SHARED);
        handle.close();
        window.lockAll();
        handle.close();
        assertThat(window.lockHolders(0)).isEqualTo(Group.of(0));
        window.unlockAll();

        try (var _ = window.locked(0, EXCLUSIVE)) {
            window.abandon(0);
        }
        assertThatThrownBy(() -> window.locked(0, SHARED)).isInstanceOf(LockAbandonedException.class);
        window.recover(0);
        window.markConsistent(0);
        window.unlock(0);

        try (var _ = window.locked(0, EXCLUSIVE)) {
            window.close();
        }
    }
}
