package dev.oriel.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.internal.sys.Futex;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.Wait;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/** For tests of wake-ups. A sleeper looks again after each slice, which would hide one that is missing. */
public final class Sleepers {
    private Sleepers() {}

    /** Makes a slice last an hour in this JVM, which should be a {@link dev.oriel.junit.Peer}. */
    public static void lengthenSlice() throws ReflectiveOperationException {
        Field slice = Wait.class.getDeclaredField("SLICE");
        slice.setAccessible(true);
        Memory.putLong(slice.getLong(null), Duration.ofHours(1).toSeconds());
    }

    public static void assertWakes(String name, Runnable sleep, Runnable wake) {
        Future<Boolean> sleeping = putToSleep(name, sleep);
        wake.run();
        assertThat(sleeping).as(name).succeedsWithin(Duration.ofSeconds(20));
    }

    /** Returns once the call, made on another thread, sleeps on a futex. */
    public static Future<Boolean> putToSleep(String name, Runnable sleep) {
        FutureTask<Boolean> sleeping = new FutureTask<>(sleep, true);
        Thread thread = Thread.ofPlatform().daemon().start(sleeping);
        while (!isAsleep(thread)) {
            assertThat(sleeping).as("%s did not wait", name).isNotDone();
            LockSupport.parkNanos(1_000_000);
        }
        return sleeping;
    }

    private static boolean isAsleep(Thread thread) {
        return Arrays.stream(thread.getStackTrace())
                .anyMatch(frame -> frame.getClassName().equals(Futex.class.getName()));
    }
}
