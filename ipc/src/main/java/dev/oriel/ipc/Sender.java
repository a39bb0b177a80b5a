package dev.oriel.ipc;

import dev.oriel.ErrorClass;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.spi.Attachment;
import dev.oriel.internal.wait.Bell;
import dev.oriel.internal.wait.Deadline;
import dev.oriel.internal.wait.Wait;
import dev.oriel.internal.wait.WaitKind;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The sending end of a {@link Channel}, a {@link Client} or a {@link Session}. Only one thread at a time may use it,
 * but any thread may close it. No call is collective. Once warmed up, sending allocates no objects unless it fails or
 * tracing is on. Calls that wait follow this rank's {@link dev.oriel.WaitPolicy}.
 *
 * <p>A message has a type, which is any positive number, and a length of up to an eighth of the ring's capacity. You
 * can <i>send</i> a copy of a segment or a buffer. Or you can <i>claim</i> room in the ring, write the message there
 * and {@link #commit} it.
 *
 * <p>The ring accepts messages whether or not the receiver is present. If a send or claim finds the ring full after the
 * receiver has died or closed, it throws {@link RankFailedException}. That happens once for each death or close; later
 * calls wait for the receiver to come back, unless the name has been removed. The senders of {@link Channel#fanOut} and
 * {@link Channel#oneToMany} channels never report a receiver's end, and neither does that of a {@link Session}.
 *
 * <p>Every send and claim throws {@link RmaException} of class {@code ARG} for a type below 1, {@code SIZE} for a
 * length out of range, {@code RMA_SYNC} while a claim is open, {@code WIN} after a close, and {@code INTERRUPTED} if
 * the thread is interrupted while it waits. A call that finds no room, or that refuses its arguments, has sent nothing.
 * If another thread closes the sender during a send, the call may throw although the message was sent.
 */
public final class Sender implements AutoCloseable {
    private static final int NO_CLAIM = 0;

    private final Link link;
    private final Attachment attachment;
    private final Lifetime lifetime;
    private final Ring.Writer ring;
    private final int maxLength;

    private final Departures departures;
    private final SegmentBuffer claim;
    private final BooleanSupplier reserveAgain = this::reserveAgain;
    private int claimedType = NO_CLAIM;
    private int wantedLength;

    Sender(Link link, Ring.Writer ring) {
        this.link = link;
        this.ring = ring;
        attachment = link.attachment;
        lifetime = attachment.lifetime();
        maxLength = RingLayout.maxMessageLength(ring.capacity);
        departures = new Departures(link);
        claim = new SegmentBuffer(attachment.memory(), lifetime);
    }

    /** Sends a copy of the whole segment, and waits for room if need be. */
    public void send(int type, MemorySegment message) {
        send(type, message, Wait.FOREVER);
    }

    /** Sends a copy of the whole segment, or returns false if there is no room. Never waits. */
    public boolean trySend(int type, MemorySegment message) {
        return send(type, message, 0);
    }

    /** Sends a copy of the whole segment, or returns false if there is no room within the time-out. */
    public boolean trySend(int type, MemorySegment message, Duration timeout) {
        return send(type, message, Deadline.nanos(timeout));
    }

    /**
     * Sends a copy of a range of a buffer, and waits for room if need be.
     *
     * @throws RmaException of class {@code BUFFER} if the range lies outside the buffer
     */
    public void send(int type, DirectBuffer buffer, int offset, int length) {
        send(type, buffer, offset, length, Wait.FOREVER);
    }

    /** As {@link #send(int, DirectBuffer, int, int)}, but returns false if there is no room. Never waits. */
    public boolean trySend(int type, DirectBuffer buffer, int offset, int length) {
        return send(type, buffer, offset, length, 0);
    }

    /** As {@link #send(int, DirectBuffer, int, int)}, but returns false if there is no room within the time-out. */
    public boolean trySend(int type, DirectBuffer buffer, int offset, int length, Duration timeout) {
        return send(type, buffer, offset, length, Deadline.nanos(timeout));
    }

    /**
     * Claims room for a message, and waits for it if need be.
     *
     * @return a buffer of exactly {@code length} bytes, which is not cleared. It is valid until the commit or abort,
     *     and the same object is reused for the next claim.
     */
    public MutableDirectBuffer claim(int type, int length) {
        return Objects.requireNonNull(claim(type, length, Wait.FOREVER));
    }

    /** As {@link #claim}, but returns null if there is no room. Never waits. */
    public @Nullable MutableDirectBuffer tryClaim(int type, int length) {
        return claim(type, length, 0);
    }

    /** As {@link #claim}, but returns null if there is no room within the time-out. */
    public @Nullable MutableDirectBuffer tryClaim(int type, int length, Duration timeout) {
        return claim(type, length, Deadline.nanos(timeout));
    }

    /**
     * Sends the claimed message. Never waits.
     *
     * @throws RmaException of class {@code RMA_SYNC} if no claim is open, {@code WIN} after a close. If another thread
     *     closes the sender during the call, the message may have been sent all the same.
     */
    public void commit() {
        commit(claim.capacity());
    }

    /**
     * As {@link #commit()}, but sends only the first {@code length} bytes. Use it when a message's length is known only
     * after it has been encoded.
     *
     * @throws RmaException of class {@code SIZE} if that is negative or more than was claimed; the claim stays open
     */
    public void commit(int length) {
        try (Guard _ = lifetime.enter()) {
            int type = claimedType;
            if (type == NO_CLAIM || length < 0 || length > claim.capacity()) {
                throw commitRefusal(length);
            }
            abort();
            publish(type, length);
        } catch (RmaException e) {
            throw attachment.handled(e);
        }
    }

    /** Gives up the open claim, if there is one. Never waits. */
    public void abort() {
        claimedType = NO_CLAIM;
        claim.moveTo(0, 0);
    }

    /** Returns how many receivers have their end open at the moment. */
    public int receivers() {
        try (Guard _ = lifetime.enter()) {
            int present = 0;
            for (int peer = 0; peer < link.peers(); peer++) {
                present += link.isPresent(peer) ? 1 : 0;
            }
            return present;
        } catch (RmaException e) {
            throw attachment.handled(e);
        }
    }

    /**
     * Returns whether the name has been {@linkplain Channel#remove removed}. If so, this sender reaches only the
     * receivers that were open before the removal.
     */
    public boolean isRemoved() {
        try (Guard _ = lifetime.enter()) {
            return link.isRemoved();
        } catch (RmaException e) {
            throw attachment.handled(e);
        }
    }

    /**
     * Closes this end without waiting. What was committed is still delivered, and an open claim is not. A thread that
     * waits in this sender gets an exception. A second call does nothing.
     */
    @Override
    public void close() {
        lifetime.close();
    }

    private boolean send(int type, MemorySegment message, long timeoutNanos) {
        try (Guard _ = lifetime.enter()) {
            long length = message.byteSize();
            long payload = reserve(type, length, timeoutNanos);
            if (payload == Ring.Writer.FULL) {
                return false;
            }
            copyIn(message, payload);
            publish(type, (int) length);
            return true;
        } catch (RmaException e) {
            throw attachment.handled(e);
        }
    }

    private boolean send(int type, DirectBuffer buffer, int offset, int length, long timeoutNanos) {
        try (Guard _ = lifetime.enter()) {
            if (offset < 0 || (length >= 0 && length > buffer.capacity() - offset)) {
                throw new RmaException(
                        ErrorClass.BUFFER,
                        length + " bytes at offset " + offset + " lie outside a buffer of " + buffer.capacity());
            }
            long payload = reserve(type, length, timeoutNanos);
            if (payload == Ring.Writer.FULL) {
                return false;
            }
            copyIn(buffer, offset, length, payload);
            publish(type, length);
            return true;
        } catch (RmaException e) {
            throw attachment.handled(e);
        }
    }

    private void copyIn(DirectBuffer buffer, int offset, int length, long payload) {
        claim.moveTo(payload, length);
        try {
            claim.putBytes(0, buffer, offset, length);
        } catch (IllegalStateException e) {
            throw new RmaException(ErrorClass.BUFFER, "The message's buffer is closed", e);
        } finally {
            claim.moveTo(0, 0);
        }
    }

    private void copyIn(MemorySegment message, long payload) {
        try {
            MemorySegment.copy(message, 0, attachment.memory(), payload, message.byteSize());
        } catch (IllegalStateException | WrongThreadException e) {
            throw new RmaException(ErrorClass.BUFFER, "The message's segment is closed, or another thread's", e);
        }
    }

    private @Nullable MutableDirectBuffer claim(int type, int length, long timeoutNanos) {
        try (Guard _ = lifetime.enter()) {
            long payload = reserve(type, length, timeoutNanos);
            if (payload == Ring.Writer.FULL) {
                return null;
            }
            claimedType = type;
            claim.moveTo(payload, length);
            return claim;
        } catch (RmaException e) {
            throw attachment.handled(e);
        }
    }

    private long reserve(int type, long length, long timeoutNanos) {
        if (claimedType != NO_CLAIM || type < 1 || length < 0 || length > maxLength) {
            throw claimRefusal(type, length);
        }
        long payload = ring.reserve((int) length);
        return payload != Ring.Writer.FULL ? payload : awaitRoom((int) length, timeoutNanos);
    }

    private long awaitRoom(int length, long timeoutNanos) {
        wantedLength = length;
        boolean found = timeoutNanos == 0
                ? reserveAgain()
                : attachment.await(
                        WaitKind.SEND, reserveAgain, ring.start + RingLayout.ROOM_BELL_OFFSET, link, timeoutNanos);
        return found ? ring.reserve(length) : Ring.Writer.FULL;
    }

    private boolean reserveAgain() {
        long departure = link.peers() == 0 ? 0 : departures.hopeless(0); // first: it may have made room before it went
        if (ring.reserve(wantedLength) != Ring.Writer.FULL) {
            return true;
        }
        if (departure != 0) {
            throw departures.report(0, departure);
        }
        return link.makeRoom();
    }

    private void publish(int type, int length) {
        link.checkCommit();
        attachment.traceMessage();
        ring.commit(type, length);
        link.committed();
        Bell.wake(link.messageBell);
    }

    private RmaException claimRefusal(int type, long length) {
        if (claimedType != NO_CLAIM) {
            return new RmaException(ErrorClass.RMA_SYNC, "Commit or abort the open claim on " + link + " first");
        }
        if (type < 1) {
            return new RmaException(ErrorClass.ARG, "A message's type must be at least 1, not " + type);
        }
        return new RmaException(
                ErrorClass.SIZE,
                "A message of " + length + " bytes does not fit " + link + ": it takes 0 to " + maxLength
                        + " bytes, an eighth of its capacity");
    }

    private RmaException commitRefusal(int length) {
        return claimedType == NO_CLAIM
                ? new RmaException(ErrorClass.RMA_SYNC, "There is no claim to commit on " + link)
                : new RmaException(
                        ErrorClass.SIZE, "Cannot commit " + length + " bytes of a claim of " + claim.capacity());
    }
}
