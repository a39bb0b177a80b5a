package dev.oriel.ipc;

import dev.oriel.ErrorClass;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.spi.Attachment;
import dev.oriel.internal.wait.Deadline;
import dev.oriel.internal.wait.Wait;
import dev.oriel.internal.wait.WaitKind;
import java.time.Duration;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.agrona.concurrent.MessageHandler;

/**
 * The receiving end of a {@link Channel} or a {@link Client}. Only one thread at a time may use it, but any thread may
 * close it. No call is collective. Once warmed up, receiving allocates no objects unless it fails or tracing is on.
 * Calls that wait follow this rank's {@link dev.oriel.WaitPolicy}.
 *
 * <p>A handler gets a buffer that holds exactly one message, and that is valid until the handler returns. If the
 * handler throws, its message counts as delivered and the exception reaches the caller. If the process dies or the
 * receiver is closed while a handler runs, that message is {@linkplain #isRedelivery delivered again} when the rank
 * reopens its end, except in a {@link Channel#fanOut} channel.
 *
 * <p>When a sender dies, its committed messages are delivered, and then a call throws {@link RankFailedException}. When
 * every sender has closed its end, a call that would wait throws the same exception, while {@link #poll(MessageHandler,
 * int)} returns 0. Each death or close is reported once, by a call that delivers nothing. Later calls serve the other
 * senders, and wait for that one to come back, unless the name has been removed.
 *
 * <p>After a call that delivered several messages and found no more, the next call first spins 64 times. This lets a
 * streaming sender get ahead, because a receiver that follows it closely competes for its cache lines and slows it
 * down.
 *
 * <p>The calls throw {@link RmaException} of class {@code COUNT} for a limit below 1, {@code RMA_SYNC} inside a handler
 * of the same receiver, {@code WIN} after a close, and {@code INTERRUPTED} if the thread is interrupted while it waits.
 */
public final class Receiver implements AutoCloseable, Waitable {
    private static final int NONE = -1;
    private static final int SLIP_SPINS = 64;

    private final Link link;
    private final Attachment attachment;
    private final Lifetime lifetime;
    private final Departures departures;
    private final Inbox inbox;
    private final BooleanSupplier endsWait = this::endsWait;

    /** The sender whose message is being handled. */
    private int reading = NONE;

    private boolean caughtUpWithStream;
    private boolean handlerThrew;

    Receiver(Link link, Ring.Reader[] rings) {
        this.link = link;
        attachment = link.attachment;
        lifetime = attachment.lifetime();
        departures = new Departures(link);
        inbox = new Inbox(link, departures, rings);
    }

    /** Delivers the messages that have arrived, up to {@code limit}, and returns how many. Never waits. */
    public int poll(MessageHandler handler, int limit) {
        return deliver(handler, limit, false, 0);
    }

    private int deliver(MessageHandler handler, int limit, boolean waits, long timeoutNanos) {
        Objects.requireNonNull(handler, "handler");
        try {
            Guard guard = lifetime.enter();
            try {
                begin(limit);
                int count = waits ? awaitAndRead(handler, limit, timeoutNanos) : readAll(handler, limit);
                caughtUpWithStream = count > 1 && count < limit;
                if (count == 0) { // a closed ring looks empty. What was delivered stands, and a handler may close
                    guard.close();
                }
                return count;
            } finally {
                guard.release();
            }
        } catch (RmaException e) {
            throw hasHandlerThrown() ? e : attachment.handled(e);
        }
    }

    /** The handler's own exceptions are not the channel's, and its calls have met their error handlers already. */
    private boolean hasHandlerThrown() {
        boolean thrown = handlerThrew;
        handlerThrew = false;
        return thrown;
    }

    private void begin(int limit) {
        if (limit < 1 || reading != NONE) {
            throw refusal(limit);
        }
        if (caughtUpWithStream) {
            slip();
        }
    }

    private int readAll(MessageHandler handler, int limit) {
        int count = 0;
        for (int left = inbox.refresh(); left > 0 && count < limit && !lifetime.isClosed(); left--) {
            int sender = inbox.next();
            int read = inbox.isReadable(sender) ? read(sender, handler, limit - count) : 0;
            long death = read == 0 ? inbox.settle(sender) : 0;
            if (death != 0) {
                if (count == 0) {
                    throw departures.report(sender, death);
                }
                inbox.repeatTurn(); // the next call begins with it
                break;
            }
            count += read;
        }
        return count;
    }

    /** As {@link #poll(MessageHandler, int)}, but waits for a message, and returns 0 if the time-out passes first. */
    public int poll(MessageHandler handler, int limit, Duration timeout) {
        return deliver(handler, limit, true, Deadline.nanos(timeout));
    }

    /** As {@link #poll(MessageHandler, int)}, but waits until there is a message, and so returns at least 1. */
    public int receive(MessageHandler handler, int limit) {
        return deliver(handler, limit, true, Wait.FOREVER);
    }

    /**
     * Returns the rank that sent the message that is being handled.
     *
     * @throws RmaException of class {@code RMA_SYNC} outside a handler
     */
    public int source() {
        return link.rank(handled("source"));
    }

    /**
     * Returns the position of the message that is being handled. Positions increase with each message of one sender,
     * even across restarts of either end, and a redelivered message keeps its position. So a handler that stores the
     * position with the message's effects can recognise a duplicate.
     *
     * @throws RmaException of class {@code RMA_SYNC} outside a handler
     */
    public long position() {
        return inbox.ring(handled("position")).messagePosition();
    }

    /**
     * Returns whether an earlier receiver of this rank died or closed while it was handling the current message. If so,
     * the message may already have taken effect, and it may be what crashed that receiver.
     *
     * @throws RmaException of class {@code RMA_SYNC} outside a handler
     */
    public boolean isRedelivery() {
        return inbox.ring(handled("history")).isRedelivery();
    }

    private int handled(String what) {
        if (reading == NONE) {
            throw attachment.handled(
                    new RmaException(ErrorClass.RMA_SYNC, "A message's " + what + " is known only inside its handler"));
        }
        return reading;
    }

    /**
     * Returns how many messages of a one-to-many channel this receiver has skipped, because they were overwritten
     * before it read them. Inside a handler, the count includes all that were skipped before the current message. For
     * other kinds of channel it is always 0.
     */
    public long missed() {
        return inbox.ring(0).missed();
    }

    /**
     * Returns whether the name has been {@linkplain Channel#remove removed}. If so, this receiver hears only from the
     * senders that were open before the removal.
     */
    public boolean isRemoved() {
        try (Guard _ = lifetime.enter()) {
            return link.isRemoved();
        } catch (RmaException e) {
            throw attachment.handled(e);
        }
    }

    /**
     * Closes this end without waiting. Messages that were not delivered stay in the channel. A thread that waits in
     * this receiver gets an exception. A second call does nothing.
     */
    @Override
    public void close() {
        lifetime.close();
    }

    /**
     * Lets a streaming sender get ahead. A reader that follows it closely takes each cache line away while it is half
     * written, which slows the sender down. A single message, such as a request or its reply, never causes this pause.
     */
    private void slip() {
        caughtUpWithStream = false;
        for (int i = 0; i < SLIP_SPINS; i++) {
            Thread.onSpinWait();
        }
    }

    private int read(int sender, MessageHandler handler, int limit) {
        Ring.Reader ring = inbox.ring(sender);
        reading = sender;
        try {
            return ring.read(handler, limit);
        } catch (RuntimeException | Error e) {
            handlerThrew = ring.hasHandlerThrown() && e instanceof RmaException;
            throw e;
        } finally {
            reading = NONE;
        }
    }

    private int awaitAndRead(MessageHandler handler, int limit, long timeoutNanos) {
        int count = 0;
        if (timeoutNanos != 0 && comesSoon() && inbox.isOneRing()) {
            count = read(0, handler, limit);
        }
        if (count == 0) {
            count = readAll(handler, limit);
        }
        return count > 0 ? count : awaitLonger(handler, limit, timeoutNanos);
    }

    /** Spins briefly for a message. A reply is often about to arrive, and starting a full wait would delay it. */
    private boolean comesSoon() {
        Ring.Reader only = inbox.isOneRing() ? inbox.ring(0) : null;
        for (int spins = attachment.eagerSpins(); spins > 0; spins--) {
            if (only != null ? !only.isDrained() : inbox.hasRecords()) {
                return true;
            }
            Thread.onSpinWait();
        }
        return false;
    }

    private int awaitLonger(MessageHandler handler, int limit, long timeoutNanos) {
        long start = timeoutNanos == Wait.FOREVER ? 0 : System.nanoTime();
        while (attachment.await(
                WaitKind.RECEIVE, endsWait, link.messageBell, link, Deadline.remaining(start, timeoutNanos))) {
            int count = readAll(handler, limit);
            if (count > 0) {
                return count;
            }
            if (departures.isDeserted() && !inbox.hasNews()) {
                throw departures.reportDesertion();
            }
        }
        return 0;
    }

    private boolean endsWait() {
        return inbox.hasNews() || departures.isDeserted();
    }

    Input input() {
        return Input.of(attachment, link.messageBell, inbox::hasNews);
    }

    /** Returns a description of this receiver, for logs and error messages. */
    @Override
    public String toString() {
        return "receiver of " + link;
    }

    private RmaException refusal(int limit) {
        return limit < 1
                ? new RmaException(ErrorClass.COUNT, "The limit must be at least 1 message, not " + limit)
                : new RmaException(ErrorClass.RMA_SYNC, "A handler cannot receive from its own " + link);
    }
}
