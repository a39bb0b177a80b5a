package dev.oriel.ipc;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.WaitPolicy;
import dev.oriel.Window;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.window.ApiAccess;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import org.agrona.concurrent.Agent;
import org.agrona.concurrent.AgentTerminationException;
import org.agrona.concurrent.AtomicBuffer;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.MessageHandler;

/**
 * Adapters between Oriel and Agrona. None of them needs a JVM flag.
 *
 * <p>Agrona's own classes that use {@code Unsafe} need {@code --add-opens java.base/jdk.internal.misc=ALL-UNNAMED}.
 * Those are {@code UnsafeBuffer}, the expandable buffers, the counters and the concurrent queues. Idle strategies,
 * {@code AgentRunner}, and ring buffers over a view from {@link #buffer} do not need it.
 */
public final class Agrona {
    private Agrona() {}

    /**
     * Returns a view of {@code length} bytes of a rank's part of a window, for SBE codecs and Agrona's own structures.
     * Its accesses are direct loads and stores, as those of {@link Window#sharedQuery} are. They throw
     * {@link IndexOutOfBoundsException} outside the view, and {@link IllegalStateException} once the window is closed.
     * An {@code UnsafeBuffer} that wraps the view, or a message's buffer, keeps only the address, and must not be used
     * after the close.
     *
     * @param disp where the view begins, in the rank's displacement units
     * @throws RmaException of class {@code RMA_RANGE} if the range lies outside what {@code sharedQuery} returns, and
     *     as that method does
     */
    public static AtomicBuffer buffer(Window window, int rank, long disp, int length) {
        MemorySegment part = window.sharedQuery(rank);
        int unit = window.dispUnit(rank);
        if (disp < 0 || length < 0 || disp > Math.floorDiv(part.byteSize() - length, unit)) {
            RmaException error = new RmaException(
                    ErrorClass.RMA_RANGE,
                    length + " bytes at displacement " + disp + " (unit " + unit + ") lie outside the "
                            + part.byteSize() + " bytes that rank " + rank + " shares");
            window.errorHandler().handle(window.communicator(), window, error);
            throw error;
        }
        return new AtomicSegmentBuffer(
                part.asSlice(disp * unit, length),
                ApiAccess.get().engineOf(window).lifetime());
    }

    /**
     * Returns an agent that polls a receiver for up to {@code limit} messages in each duty cycle. A sender's death goes
     * to the runner's error handler. Closing the agent closes the receiver, and closing the receiver ends the agent.
     */
    public static Agent agent(Receiver receiver, MessageHandler handler, int limit) {
        Objects.requireNonNull(handler, "handler");
        return new PollingAgent(
                receiver.toString(), receiver.input().lifetime(), limit, most -> receiver.poll(handler, most));
    }

    /** As {@link #agent(Receiver, MessageHandler, int)}, but polls a server. */
    public static Agent agent(Server server, int limit) {
        return new PollingAgent(server.toString(), server.input().lifetime(), limit, server::poll);
    }

    private record PollingAgent(String roleName, Lifetime lifetime, int limit, IntUnaryOperator poll) implements Agent {
        PollingAgent {
            if (limit < 1) {
                throw new RmaException(ErrorClass.COUNT, "The limit must be at least 1, not " + limit);
            }
        }

        @Override
        public int doWork() {
            if (lifetime.isClosed()) {
                throw new AgentTerminationException("The " + roleName + " is closed");
            }
            return poll.applyAsInt(limit);
        }

        @Override
        public void onClose() {
            lifetime.close();
        }
    }

    /**
     * Returns a policy for {@link dev.oriel.JobOptions#withWaitPolicy} that polls, and calls an idle strategy between
     * polls. A sender cannot wake a thread that is idling in this way. Most idle strategies have state, so each waiting
     * thread gets its own from {@code strategies}, and resets it at the start of each wait.
     */
    public static WaitPolicy waitPolicy(Supplier<? extends IdleStrategy> strategies) {
        ThreadLocal<IdleStrategy> ofThread = ThreadLocal.withInitial(Objects.requireNonNull(strategies, "strategies"));
        return WaitPolicy.polling(pauses -> {
            IdleStrategy strategy = ofThread.get();
            if (pauses == 0) {
                strategy.reset();
            }
            strategy.idle();
        });
    }
}
