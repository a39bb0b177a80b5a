package dev.oriel.ipc;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.spi.Attachment;
import dev.oriel.internal.wait.Bell;
import dev.oriel.internal.wait.BellSet;
import dev.oriel.internal.wait.Deadline;
import dev.oriel.internal.wait.Wait;
import dev.oriel.internal.wait.WaitKind;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets one thread wait for several inputs at once, like a {@code Selector}. A wait ends when an input has a message, a
 * connection, the end of a session, a sender's death or a signal to report. The removal of a name does not end it. The
 * set delivers nothing and does not say which input is ready, so after each wait the same thread should poll all of
 * them. Waiting follows the {@link dev.oriel.WaitPolicy} of the first input's rank, and allocates no objects once
 * warmed up.
 *
 * <p>With more than 127 inputs, or on a kernel without {@code futex_waitv} (before Linux 5.16), the inputs cannot wake
 * the thread, and it checks them every millisecond instead. A virtual thread always polls them, up to 4 ms apart. If
 * the inputs belong to several jobs, a death or a close in a job other than the first input's is noticed up to 20 ms
 * late.
 */
public final class WaitSet {
    private final Input[] inputs;
    private final @Nullable Guard[] guards;
    private final BellSet bells;
    private final MemorySegment ownBell = Arena.ofAuto().allocate(Integer.BYTES, Integer.BYTES);
    private final AtomicBoolean woken = new AtomicBoolean();
    private final AtomicReference<@Nullable Thread> waiter = new AtomicReference<>();
    private final BooleanSupplier isReady = this::isReady;

    private WaitSet(Input[] inputs) {
        this.inputs = inputs;
        guards = new Guard[inputs.length];
        bells = new BellSet(
                Arrays.stream(inputs).mapToLong(Input::bell).distinct().toArray());
    }

    /**
     * Returns a set of these inputs. The set does not need to be closed.
     *
     * @throws RmaException of class {@code ARG} if there is none
     */
    public static WaitSet of(Waitable... sources) {
        if (sources.length == 0) {
            throw new RmaException(ErrorClass.ARG, "A wait set needs at least one input");
        }
        return new WaitSet(Arrays.stream(sources).map(WaitSet::inputOf).toArray(Input[]::new));
    }

    private static Input inputOf(Waitable source) {
        return switch (source) {
            case Server server -> server.input();
            case Receiver receiver -> receiver.input();
            case SignalWord word -> word.input();
        };
    }

    /**
     * Waits until an input is ready or {@link #wake} is called. Returns false if the timeout expires first.
     *
     * @throws RmaException of class {@code WIN} if an input is closed, {@code RMA_SYNC} if another thread is waiting in
     *     this set, {@code INTERRUPTED} if the thread is interrupted
     */
    public boolean await(Duration timeout) {
        return await(Deadline.nanos(timeout));
    }

    /** As {@link #await}, until {@link System#nanoTime} has reached a deadline. */
    public boolean awaitUntil(long deadlineNanos) {
        return await(Math.max(0, deadlineNanos - System.nanoTime()));
    }

    /** Ends the current wait or, if there is none, the next one. Any thread may call it. */
    public void wake() {
        woken.set(true);
        Bell.wake(ownBell.address());
        Thread thread = waiter.get();
        if (thread != null && thread.isVirtual()) { // it parks, since a futex would hold its carrier
            LockSupport.unpark(thread);
        }
    }

    private boolean await(long timeoutNanos) {
        if (!waiter.compareAndSet(null, Thread.currentThread())) {
            throw handled(new RmaException(ErrorClass.RMA_SYNC, "Another thread is waiting in this wait set"));
        }
        try {
            for (int i = 0; i < inputs.length; i++) {
                guards[i] = inputs[i].lifetime().enter();
            }
            return isReady() || sleep(timeoutNanos);
        } catch (RmaException e) {
            throw handled(e);
        } finally {
            for (int i = 0; i < guards.length; i++) {
                if (guards[i] != null) {
                    guards[i].release();
                    guards[i] = null;
                }
            }
            waiter.set(null);
        }
    }

    private boolean sleep(long timeoutNanos) {
        try (Wait wait = Wait.begin(inputs[0].scope(), WaitKind.RECEIVE, ownBell.address())) {
            return Attachment.await(wait.alsoOn(bells).within(timeoutNanos), isReady, Attachment.Awaited.NOBODY);
        }
    }

    /** Asks every input, so that one wait takes note of all the signals that have changed. */
    private boolean isReady() {
        boolean ready = woken.get() && woken.getAndSet(false);
        for (Input input : inputs) {
            ready |= input.hasNews().getAsBoolean();
            input.lifetime().checkOpen();
        }
        return ready;
    }

    private RmaException handled(RmaException error) {
        Input blamed = inputs[0];
        for (Input input : inputs) {
            blamed = input.lifetime().isClosed() ? input : blamed;
        }
        return blamed.errors().apply(error);
    }
}
