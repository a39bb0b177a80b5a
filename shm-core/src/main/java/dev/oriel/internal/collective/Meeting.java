package dev.oriel.internal.collective;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oriel.ErrorClass;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.internal.job.Fate;
import dev.oriel.internal.job.Job;
import dev.oriel.internal.job.MeetingLayout;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.sync.Barrier;
import dev.oriel.internal.sync.BarrierScope;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.trace.Trace;
import dev.oriel.internal.trace.TraceEvent;
import dev.oriel.internal.wait.Bell;
import dev.oriel.internal.wait.Wait;
import dev.oriel.internal.wait.WaitKind;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The round that every collective call is made of: each rank writes its call and its data to its own slot, its
 * <i>seat</i>, all pass a barrier, and each reads the others' seats. Seats have two halves, used in turn; a rank cannot
 * come back to one before all have arrived in the round between, and so have finished reading it.
 *
 * <p>All ranks read the same calls, so all find the same disagreement. A rank that refuses its own arguments still
 * takes part in the round, with the error in place of its call: that way a call fails on all ranks or on none.
 */
@SuppressWarnings("EnumOrdinal") // all ranks run one layout version
public final class Meeting implements BarrierScope, Lifetime.Owner {
    /** One thread's sole use of the meeting. */
    public static final class Claim implements AutoCloseable {
        private final AtomicReference<@Nullable Thread> holder = new AtomicReference<>();

        private Claim() {}

        private boolean isOwn() {
            return Thread.currentThread().equals(holder.getPlain());
        }

        @Override
        public void close() {
            holder.setRelease(null);
        }
    }

    private static final int COUNT_OFFSET = Long.BYTES;
    private static final int VALUE_OFFSET = 2 * Long.BYTES;
    private static final MemorySegment ERROR_MESSAGE =
            MemorySegment.ofArray("The call has ended with a java.lang.Error".getBytes(UTF_8));

    private final Membership members;
    private final @Nullable Path file;
    private final Barrier barrier;
    private final long firstSeat;
    private final Commitment commitment;
    private final Claim claim = new Claim();
    private final Lifetime lifetime;
    /** What ranks know this communicator by in a trace. If two share it, a race may be missed, but none made up. */
    private final long traceScope;

    private int half;
    private boolean interrupted;
    private boolean suspended;

    private Meeting(Membership members, @Nullable Path file) {
        this.members = members;
        this.file = file;
        traceScope = file == null ? 0 : String.valueOf(file.getFileName()).hashCode();
        firstSeat = members.seat(0, 0);
        commitment = new Commitment(members);
        lifetime = members.lifetime().child(ErrorClass.COMM, noun());
        barrier = new Barrier(
                this,
                member -> !fate(member).mayCall(),
                firstSeat + MeetingLayout.ROUND_OFFSET,
                MeetingLayout.SEAT_LENGTH,
                members.field(MeetingLayout.BELL_OFFSET));
        if (members.incarnation(members.rank()) == members.job().incarnation()) {
            restart();
        }
    }

    public static Meeting ofJob(Job job) {
        return adopted(new Meeting(Membership.ofJob(job), null));
    }

    static Meeting derived(Membership members, Path file) {
        return adopted(new Meeting(members, file));
    }

    private static Meeting adopted(Meeting meeting) {
        meeting.lifetime.setOwner(meeting);
        return meeting;
    }

    void restart() {
        barrier.restart(members.generation());
        interrupted = false;
        suspended = false;
    }

    /**
     * Keeps other calls out until the claim is closed. A call on buffers needs that from start to end: with another
     * call's lengths or rounds it would reach for memory that is not mapped.
     */
    public Claim claim() {
        if (!claim.holder.compareAndSet(null, Thread.currentThread())) {
            throw new RmaException(
                    ErrorClass.NOT_SAME,
                    "Another collective call is under way on this communicator; give each thread a duplicate");
        }
        return claim;
    }

    /** Holds a round that carries one value from each rank.  */
    public void meet(long signature, long value, Round round) {
        meet(signature, 0, value, MemorySegment.NULL, 0, 0, round);
    }

    /** Holds a call's only round, to which this rank brings the start of a user's buffer. */
    void meetWith(long signature, long count, MemorySegment buffer, long bytes) {
        try {
            meet(signature, count, 0, buffer, 0, bytes, Round.ONLY);
        } catch (IllegalStateException e) { // from the copy, which comes before this rank's arrival
            throw barrier.isUnfinished() ? e : refuse(Buffers.lost(e), Round.ONLY);
        }
    }

    /** Holds a round to which this rank also brings up to {@link MeetingLayout#PAYLOAD_LENGTH} bytes. */
    public void meet(
            long signature, long count, long value, MemorySegment payload, long offset, long bytes, Round round) {
        try (Claim _ = claim.isOwn() ? null : claim()) {
            hold(signature, count, value, payload, offset, bytes, round);
        }
    }

    private void hold(
            long signature, long count, long value, MemorySegment payload, long offset, long bytes, Round round) {
        checkOpen();
        members.checkInStep();
        half = (int) barrier.nextRound() & 1;
        long own = call(members.rank());
        if (!barrier.isUnfinished()) {
            if (bytes > 0) {
                MemorySegment.copy(payload, offset, Memory.ALL, payload(members.rank()), bytes);
            }
            Memory.putLong(own, signature);
            Memory.putLong(own + COUNT_OFFSET, count);
            Memory.putLong(own + VALUE_OFFSET, value);
        } else if (interrupted && !(isOwnCall(signature, count, value) && isOwnPayload(payload, offset, bytes))) {
            throw new RmaException(
                    ErrorClass.NOT_SAME,
                    "This rank was interrupted in " + Call.method(Memory.getLong(own))
                            + "; repeat that call first, with the same arguments");
        }
        traceArrival();
        if (round == Round.FIRST) {
            passFirstRound();
        } else if (round == Round.LATER) {
            passLaterRound();
        } else {
            pass(true);
        }
    }

    private void traceArrival() {
        if (Trace.ON) {
            trace(TraceEvent.COLLECTIVE, barrier.nextRound());
        }
    }

    private void pass(boolean interruptible) {
        awaitAll(interruptible);
        checkAllAgree();
    }

    private void awaitAll(boolean interruptible) {
        try {
            barrier.await(WaitKind.COLLECTIVE, interruptible);
        } catch (RuntimeException | Error e) {
            interrupted = !(e instanceof RankFailedException); // by an interrupt, a full heap, or a policy that throws
            throw e;
        }
        if (Trace.ON) {
            trace(TraceEvent.PASSED, barrier.nextRound() - 1);
        }
    }

    /**
     * A rank that drops out of a round removes the call's file, possibly before its peers have opened it. That rank had
     * already arrived, so telling this case from a real I/O error takes one more round. All ranks read the same error,
     * so all take part in that round.
     */
    private void passLaterRound() {
        awaitAll(false);
        try {
            checkAllAgree();
        } catch (RmaException e) {
            if (e.errorClass() == ErrorClass.IO) {
                traceArrival();
                awaitAll(false);
            }
            throw e;
        }
    }

    private void passFirstRound() {
        long round = barrier.nextRound();
        if (suspended) {
            suspended = false;
            commitment.resume(round);
        }
        try {
            pass(true);
            awaitCommitment(round);
        } catch (RuntimeException | Error e) {
            if (!barrier.isUnfinished() || !interrupted || lifetime.isClosed()) {
                throw e;
            }
            suspended = commitment.trySuspend(round);
            if (suspended || !Thread.currentThread().isInterrupted()) {
                throw e;
            }
            pass(false); // too late to suspend: the others are going on, so finish the round
        }
    }

    private void awaitCommitment(long round) {
        if (commitment.tryCommit(round)) {
            return;
        }
        try (Wait wait = Wait.begin(this, WaitKind.COLLECTIVE, members.field(MeetingLayout.BELL_OFFSET))) {
            while (!commitment.tryCommit(round)) {
                if (wait.pause()) {
                    checkAllMayGoOn();
                }
            }
        } catch (RuntimeException | Error e) {
            barrier.repeatRound();
            interrupted = !(e instanceof RankFailedException);
            throw e;
        }
    }

    private void checkAllMayGoOn() {
        for (int member = 0; member < members.size(); member++) {
            if (!fate(member).mayCall()) {
                BitSet failed = new BitSet();
                failed.set(member);
                throw cannotFinish(WaitKind.COLLECTIVE, failed);
            }
        }
    }

    /** Peers may have read an interrupted call already, so what finishes it must bring the very same. */
    private boolean isOwnCall(long signature, long count, long value) {
        long own = call(members.rank());
        return Memory.getLong(own) == signature
                && Memory.getLong(own + COUNT_OFFSET) == count
                && Memory.getLong(own + VALUE_OFFSET) == value;
    }

    private boolean isOwnPayload(MemorySegment payload, long offset, long bytes) {
        long own = payload(members.rank());
        return MemorySegment.mismatch(payload, offset, offset + bytes, Memory.ALL, own, own + bytes) < 0;
    }

    /** Records a round of this communicator. */
    void trace(TraceEvent event, long round) {
        job().trace(event, traceScope, -1, round);
    }

    /**
     * Holds a round in which this rank reports an error, in place of a call or of its next round. Returns the error.
     */
    public RmaException refuse(RuntimeException error, Round round) {
        RmaException refusal = error instanceof RmaException known
                ? known
                : new RmaException(ErrorClass.ARG, String.valueOf(error), error);
        byte[] message = String.valueOf(refusal.getMessage()).getBytes(UTF_8);
        int length = Math.min(message.length, MeetingLayout.PAYLOAD_LENGTH);
        int errorClass = refusal.errorClass().ordinal();
        try {
            meet(Call.REFUSED.signature(), length, errorClass, MemorySegment.ofArray(message), 0, length, round);
        } catch (RmaException e) {
            // The round throws a copy of this rank's error, or reports a failed peer. The original is more useful,
            // with two exceptions: an I/O error may only mean that a file was removed because the peer failed,
            // and the caller must know of an interrupt, since it has to repeat the call.
            if (e.errorClass() == ErrorClass.INTERRUPTED
                    || (e instanceof RankFailedException && refusal.errorClass() == ErrorClass.IO)) {
                e.addSuppressed(refusal);
                return e;
            }
        }
        return refusal;
    }

    /** As {@link #refuse}, in a later round. It allocates nothing before it has arrived, since the heap may be full. */
    Error giveUp(Error error) {
        int errorClass = (error instanceof OutOfMemoryError ? ErrorClass.NO_MEM : ErrorClass.ARG).ordinal();
        long length = ERROR_MESSAGE.byteSize();
        try {
            meet(Call.REFUSED.signature(), length, errorClass, ERROR_MESSAGE, 0, length, Round.LATER);
        } catch (RmaException _) {
            // The original error is more useful than the round's copy of it.
        }
        return error;
    }

    /**
     * Returns whether this rank may have dropped out of a round that the others still pass, since it had arrived. If
     * that round was the call's last, they have what the call has made, and need its file.
     */
    public boolean hasDroppedOut() {
        return (interrupted && barrier.isUnfinished()) || lifetime.isClosed();
    }

    /** Runs a local step of a call under way, and then throws on all ranks if it has failed on any. */
    public void together(Call call, Runnable step) {
        try {
            step.run();
        } catch (RuntimeException e) {
            throw refuse(e, Round.LATER);
        }
        meet(call.signature(), 0, Round.LATER);
    }

    private void checkAllAgree() {
        long signature = Memory.getLong(call(0));
        long count = Memory.getLong(call(0) + COUNT_OFFSET);
        int dissenter = -1;
        for (int rank = 0; rank < members.size(); rank++) {
            long call = call(rank);
            if (Memory.getLong(call) == Call.REFUSED.signature()) {
                checkOpen(); // after a close the seats read as zeros, which look like a refusal
                String message = new String(bytes(rank, Memory.getLong(call + COUNT_OFFSET)), UTF_8);
                throw new RmaException(ErrorClass.values()[(int) value(rank)], "On rank " + rank + ": " + message);
            }
            if (dissenter < 0 && (Memory.getLong(call) != signature || Memory.getLong(call + COUNT_OFFSET) != count)) {
                dissenter = rank;
            }
        }
        if (dissenter >= 0) {
            long call = call(dissenter);
            throw Call.mismatch(signature, count, dissenter, Memory.getLong(call), Memory.getLong(call + COUNT_OFFSET));
        }
    }

    private long seat(int rank) {
        return firstSeat + (long) rank * MeetingLayout.SEAT_LENGTH;
    }

    private long call(int rank) {
        return seat(rank) + MeetingLayout.CALLS_OFFSET + (long) half * MeetingLayout.CALL_LENGTH;
    }

    /** Returns the value that a rank brought to the last round. */
    public long value(int rank) {
        return Memory.getLong(call(rank) + VALUE_OFFSET);
    }

    /** Returns the address of the bytes that a rank brought to the last round. */
    long payload(int rank) {
        return seat(rank) + MeetingLayout.PAYLOADS_OFFSET + (long) half * MeetingLayout.PAYLOAD_LENGTH;
    }

    /** Returns a copy of the first bytes that a rank brought to the last round. */
    public byte[] bytes(int rank, long length) {
        return Memory.ALL.asSlice(payload(rank), length).toArray(ValueLayout.JAVA_BYTE);
    }

    @Override
    public Membership members() {
        return members;
    }

    @Override
    public Fate fate(int member) {
        return members.unlessRepairing(member, members.fate(member));
    }

    @Override
    public String noun() {
        return "communicator";
    }

    @Override
    public long id() {
        return 0;
    }

    @Override
    public void checkOpen() {
        lifetime.checkOpen();
    }

    public Lifetime lifetime() {
        return lifetime;
    }

    @Override
    public void beforeCutOff() {
        waiters().alert(this);
    }

    /** Gives up the seat. If the rank is leaving the job, that says it for all of its communicators. */
    @Override
    public void afterCutOff() {
        if (file == null) {
            return;
        } else if (job().lifetime().isClosed()) {
            job().requestSweep();
            return;
        }
        Memory.getAndSetInt(members.seat(members.rank(), MeetingLayout.CLOSED_OFFSET), 1);
        Bell.wake(members.field(MeetingLayout.BELL_OFFSET));
        if (isDeserted()) {
            SharedFile.delete(file);
        }
    }

    private boolean isDeserted() {
        for (int rank = 0; rank < members.size(); rank++) {
            if (members.fate(rank).mayWrite()) {
                return false;
            }
        }
        return true;
    }
}
