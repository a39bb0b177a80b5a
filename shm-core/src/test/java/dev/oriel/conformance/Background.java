package dev.oriel.conformance;

import dev.oriel.internal.wait.Wait;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** A call on a thread of its own. */
record Background<T>(Thread thread, FutureTask<T> task) {
    static <T> Background<T> call(Thread.Builder builder, Callable<T> call) {
        FutureTask<T> task = new FutureTask<>(call);
        return new Background<>(builder.start(task), task);
    }

    static Background<Boolean> run(Thread.Builder builder, Runnable action) {
        return call(builder, () -> {
            action.run();
            return true;
        });
    }

    /** Starts a call that has to wait, and returns once it does. */
    static Background<Boolean> blockedIn(Runnable action) {
        return run(Thread.ofPlatform().daemon(), action).awaitBlocked();
    }

    /** Runs the action on several threads, each with its number, and waits for all. */
    static void onThreads(Thread.Builder builder, int count, IntConsumer action) {
        IntStream.range(0, count)
                .mapToObj(index -> run(builder, () -> action.accept(index)))
                .toList()
                .forEach(Background::result);
    }

    Background<T> awaitBlocked() {
        while (Arrays.stream(thread.getStackTrace())
                .noneMatch(frame -> frame.getClassName().equals(Wait.class.getName()))) {
            if (task.isDone()) {
                throw new AssertionError("The call did not wait, and returned " + result());
            }
            Thread.yield();
        }
        return this;
    }

    /** Returns the call's result, or throws what it threw. */
    T result() {
        try {
            return task.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RuntimeException unchecked) {
                throw unchecked;
            }
            throw new AssertionError(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError(e);
        }
    }
}
