package dev.oriel.ipc;

import dev.oriel.ErrorClass;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.spi.ChannelWindow;
import java.time.Duration;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.agrona.concurrent.MessageHandler;

/**
 * One rank's receiving end of a {@link Channel}. It is for one thread at a time, but any thread may close it. No call
 * is collective, and none allocates.
 *
 * <p>A handler gets a buffer that holds exactly one message, and is valid until the handler returns. If the handler
 * throws, its message counts as delivered and the exception reaches the caller. If the process dies in the handler,
 * that one message is delivered again after a restart.
 *
 * <p>Once all that a dead sender had committed has been delivered, a call throws {@link RankFailedException}. A call
 * that would wait also throws it when every sender has closed its end. Each departure is reported once, by a call that
 * delivers nothing; later calls serve the other senders, and treat that one as yet to come. The calls also throw {@link
 * RmaException} of class {@code COUNT} for a limit below 1, {@code RMA_SYNC} inside a handler of the same receiver,
 * {@code WIN} after a close, and {@code INTERRUPTED} if they are interrupted while they wait.
 */
public final class Receiver implements AutoCloseable {
    private static final int NONE = -1;
    private static final int SLIP_SPINS = 64;

    private final Channel channel;
    private final ChannelWindow window;
    private final Lifetime lifetime;
    private final Ring.Reader[] rings;
    private final int[] senders;
    private final Departures departures;
    private final BooleanSupplier hasNews = this::hasNews;
    /** The ring whose turn is next, so that a busy sender cannot starve the others. */
    private int next;

    private int reading = NONE;
    private boolean caughtUpWithStream;
    private boolean handlerThrew;

    Receiver(Channel channel, Ring.Reader[] rings, int[] senders) {
        this.channel = channel;
        this.rings = rings;
        this.senders = senders;
        window = rings[0].window;
        lifetime = window.lifetime();
        departures = new Departures(channel, window, senders);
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
                int count = waits ? awaitAndRead(handler, limit, timeoutNanos) : readAll(handler, limit);
                if (count == 0) { // a closed ring looks empty. What was delivered stands, and a handler may close
                    guard.close();
                }
                return count;
            } finally {
                guard.release();
            }
        } catch (RmaException e) {
            throw hasHandlerThrown() ? e : window.handled(e);
        }
    }

    /** The handler's own exceptions are not the channel's, and its calls have met their error handlers already. */
    private boolean hasHandlerThrown() {
        boolean thrown = handlerThrew;
        handlerThrew = false;
        return thrown;
    }

    private int readAll(MessageHandler handler, int limit) {
        if (limit < 1 || reading != NONE) {
            throw refusal(limit);
        }
        if (caughtUpWithStream) {
            slip();
        }
        int count = 0;
        for (int left = rings.length; left > 0 && count < limit && !lifetime.isClosed(); left--) {
            int ring = next;
            next = ring + 1 == rings.length ? 0 : ring + 1;
            int read = read(ring, handler, limit - count);
            long death = read == 0 ? deathBehind(ring) : 0;
            if (death != 0) {
                if (count == 0) {
                    throw departures.report(ring, death);
                }
                next = ring; // the next call begins with it
                break;
            }
            count += read;
        }
        caughtUpWithStream = count > 1 && count < limit;
        return count;
    }

    /** As {@link #poll(MessageHandler, int)}, but waits for a message, and returns 0 if the time-out passes first. */
    public int poll(MessageHandler handler, int limit, Duration timeout) {
        return deliver(handler, limit, true, ChannelWindow.nanos(timeout));
    }

    /** As {@link #poll(MessageHandler, int)}, but waits until there is a message, and so returns at least 1. */
    public int receive(MessageHandler handler, int limit) {
        return deliver(handler, limit, true, ChannelWindow.FOREVER);
    }

    /**
     * Returns the rank that sent the message that is being handled.
     *
     * @throws RmaException of class {@code RMA_SYNC} outside a handler
     */
    public int source() {
        if (reading == NONE) {
            throw window.handled(
                    new RmaException(ErrorClass.RMA_SYNC, "A message's source is known only inside its handler"));
        }
        return senders[reading];
    }

    /**
     * Returns how many messages of a one-to-many channel this receiver has skipped, because they were overwritten
     * before it came to them. A handler sees the count of all that precede its message. Other channels lose none.
     */
    public long missed() {
        return rings[0].missed();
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
     * Lets a streaming sender get ahead. A reader on its heels takes each cache line away while it is half written, and
     * slows it down. A lone message, such as a request or its reply, never leads here.
     */
    private void slip() {
        caughtUpWithStream = false;
        for (int i = 0; i < SLIP_SPINS; i++) {
            Thread.onSpinWait();
        }
    }

    private int read(int ring, MessageHandler handler, int limit) {
        reading = ring;
        try {
            return rings[ring].read(handler, limit);
        } catch (RuntimeException | Error e) {
            handlerThrew = rings[ring].hasHandlerThrown() && e instanceof RmaException;
            throw e;
        } finally {
            reading = NONE;
        }
    }

    /** Returns the sender's unreported death if nothing is left of its messages, and otherwise 0. */
    private long deathBehind(int ring) {
        long departure = departures.unreported(ring); // first: it may have committed just before it died
        return Departures.isDeath(departure) && isDrained(ring) ? departure : 0;
    }

    private boolean isDrained(int ring) {
        boolean drained = rings[ring].isDrained();
        lifetime.checkOpen(); // a closed ring looks empty
        return drained;
    }

    private int awaitAndRead(MessageHandler handler, int limit, long timeoutNanos) {
        // A reply is often about to come, and entering and leaving a wait would add a fifth to its round trip.
        int count = readAll(handler, limit);
        for (int spins = timeoutNanos == 0 ? 0 : window.eagerSpins(); count == 0 && spins > 0; spins--) {
            Thread.onSpinWait();
            count = readAll(handler, limit);
        }
        if (count > 0) {
            return count;
        }
        boolean timed = timeoutNanos != ChannelWindow.FOREVER;
        long start = timed ? System.nanoTime() : 0;
        long remaining = timeoutNanos;
        while (window.awaitNews(hasNews, ChannelLayout.MESSAGE_BELL_OFFSET, senders, remaining)) {
            count = readAll(handler, limit);
            if (count > 0) {
                return count;
            }
            if (departures.isNewlyDeserted() && !hasRecords()) {
                throw departures.reportDesertion();
            }
            remaining = timed ? Math.max(0, timeoutNanos - (System.nanoTime() - start)) : remaining;
        }
        return 0;
    }

    private boolean hasRecords() {
        for (int ring = 0; ring < rings.length; ring++) {
            if (!isDrained(ring)) {
                return true;
            }
        }
        return false;
    }

    private boolean hasNews() {
        if (hasRecords()) {
            return true;
        }
        boolean someLeft = false;
        for (int ring = 0; ring < rings.length; ring++) {
            long departure = departures.unreported(ring);
            if (Departures.isDeath(departure)) {
                return true;
            }
            someLeft |= departure != 0;
        }
        return someLeft && departures.isNewlyDeserted();
    }

    private RmaException refusal(int limit) {
        return limit < 1
                ? new RmaException(ErrorClass.COUNT, "The limit must be at least 1 message, not " + limit)
                : new RmaException(ErrorClass.RMA_SYNC, "A handler cannot receive from its own " + channel);
    }
}
