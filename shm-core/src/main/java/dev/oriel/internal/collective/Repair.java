package dev.oriel.internal.collective;

import static dev.oriel.internal.job.MeetingLayout.PROPOSAL_OFFSET;
import static dev.oriel.internal.job.MeetingLayout.PROPOSAL_WORDS;
import static dev.oriel.internal.job.MeetingLayout.PROPOSED_FILE_OFFSET;
import static dev.oriel.internal.job.MeetingLayout.TICKET_OFFSET;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.job.Fate;
import dev.oriel.internal.job.MeetingLayout;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.trace.Events;
import dev.oriel.internal.trace.Trace;
import dev.oriel.internal.trace.TraceEvent;
import dev.oriel.internal.wait.Bell;
import dev.oriel.internal.wait.Deadline;
import dev.oriel.internal.wait.Wait;
import dev.oriel.internal.wait.WaitKind;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Shrink and restore: agreement among ranks whose counters are out of step, and any of which may die on the way.
 *
 * <p>Each rank announces that it wants the next repair by taking a <i>ticket</i>. That also fails every collective call
 * that is waiting for this rank, so ranks that are blocked there can join the repair. Once all that are needed hold
 * one, a rank writes a proposal in its seat and makes it the decision with one compare-and-set. Any rank proposes a
 * restore, since others may have timed out. A shrink needs a file, so only the lowest proposes; if it dies first, the
 * next is the lowest. A proposal is not overwritten before the next repair, which needs a new ticket from everyone who
 * reads this one.
 *
 * <p>A shrink ends when each rank has entered the new communicator, which it shows by a ticket for repair 0 there, or
 * is gone. A rank that cannot enter has no way to say so there. It takes a ticket for the next repair here, and the
 * shrink fails on all ranks.
 *
 * <pre>
 * ticket    bits 32-63  repair number    bits 1-31  incarnation    bit 0  shrink
 * decision  bits 32-63  repair number    bits 1-31  proposer       bit 0  shrink
 * </pre>
 */
public final class Repair {
    /**
     * Something with counters that must start afresh when its communicator is repaired. One that is made during a
     * repair may be missed here, so it has to look at the generation once it has become an owner.
     */
    public interface Restartable {
        void restart(Membership repaired);
    }

    /** In a proposal: the proposer could not write the meeting file. */
    private static final long NO_FILE = 0;

    private final Meeting meeting;
    private final Membership members;
    /** The repair for which this rank's ticket stands, or 0. It stays when the wait times out or is interrupted. */
    private int number;

    private @Nullable RmaException creationFailure;

    /** A shrink that this rank has entered, and that was interrupted while it waited for the others to. */
    private @Nullable Entered interruptedShrink;

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Entered(Meeting child, int[] ranks, long id, int decided) {}

    public Repair(Meeting meeting) {
        this.meeting = meeting;
        members = meeting.members();
    }

    public Meeting shrink() {
        if (interruptedShrink != null) {
            return finishShrink(interruptedShrink);
        }
        if (!isOnRoster()) {
            members.checkInStep();
        }
        long decision = agree(true, Wait.FOREVER);
        int proposer = middle(decision);
        long id = Memory.getLong(members.seat(proposer, PROPOSED_FILE_OFFSET));
        if (id == NO_FILE) {
            throw proposer == members.rank() && creationFailure != null
                    ? creationFailure
                    : new RmaException(
                            ErrorClass.IO,
                            "Cannot shrink: rank " + proposer + " could not create the new communicator's file in "
                                    + members.job().folder().path());
        }
        return enterTogether(proposal(proposer).stream().toArray(), id, numberOf(decision));
    }

    private Meeting enterTogether(int[] ranks, long id, int decided) {
        Meeting child;
        try {
            child = Derivation.enter(members, ranks, id);
        } catch (RuntimeException e) {
            throw withdraw(ranks, id, decided, e);
        }
        Membership entered = child.members();
        Memory.getAndSetLong(entered.seat(entered.rank(), TICKET_OFFSET), ownTicket(0, true));
        Bell.wake(members.field(MeetingLayout.BELL_OFFSET));
        return finishShrink(new Entered(child, ranks, id, decided));
    }

    private Meeting finishShrink(Entered shrink) {
        interruptedShrink = null;
        Guard guard = shrink.child().lifetime().enter();
        try {
            awaitEntries(shrink.child().members(), shrink.ranks(), shrink.decided());
            Events.recovered(members.job().folder().name(), "shrunk a communicator");
            return shrink.child();
        } catch (RuntimeException e) {
            if (e instanceof RmaException known && known.errorClass() == ErrorClass.INTERRUPTED) {
                interruptedShrink = shrink;
            } else {
                shrink.child().lifetime().close();
                discard(shrink.id());
            }
            throw e;
        } finally {
            guard.release();
        }
    }

    /** Returns the error to throw: a peer's if that has withdrawn first, and so deleted the file. */
    private RuntimeException withdraw(int[] ranks, long id, int decided, RuntimeException error) {
        members.beginRepair();
        number = decided + 1;
        takeTicket(true);
        discard(id);
        if (error instanceof RmaException known && known.errorClass() == ErrorClass.IO) {
            for (int rank : ranks) {
                if (rank != members.rank() && hasWithdrawn(rank, decided)) {
                    RmaException failure = notEntered(rank);
                    failure.addSuppressed(error);
                    return failure;
                }
            }
        }
        return error;
    }

    private void awaitEntries(Membership child, int[] ranks, int decided) {
        try (Wait wait = Wait.begin(meeting, WaitKind.SHRINK, members.field(MeetingLayout.BELL_OFFSET))) {
            for (int rank = 0; rank < ranks.length; rank++) {
                while (!hasEntered(child, rank)) {
                    if (wait.pause()) {
                        wait.blockedBy(ranks[rank]);
                        boolean gone = !child.fate(rank).mayCall(); // first: it may have withdrawn and then gone
                        if (hasWithdrawn(ranks[rank], decided) && !hasEntered(child, rank)) {
                            throw notEntered(ranks[rank]);
                        } else if (gone) {
                            break;
                        }
                    }
                }
            }
        }
    }

    private static boolean hasEntered(Membership child, int rank) {
        return Memory.getLongVolatile(child.seat(rank, TICKET_OFFSET)) != 0;
    }

    /** Also true of a rank that was interrupted, and has then closed or asked for a restore. */
    private boolean hasWithdrawn(int rank, int decided) {
        long ticket = ticket(rank);
        return members.fate(rank) == Fate.CLOSED
                || (numberOf(ticket) > decided && middle(ticket) == members.incarnation(rank));
    }

    private static RmaException notEntered(int rank) {
        return new RmaException(
                ErrorClass.IO,
                "Cannot shrink: rank " + rank
                        + " has not entered the new communicator. All ranks must call shrink again," + " or restore");
    }

    private void discard(long id) {
        boolean _ = Derivation.path(members, id).toFile().delete();
    }

    public void restore(long timeoutNanos) {
        if (!members.isWholeJob()) {
            throw new RmaException(
                    ErrorClass.COMM, "Only a job's own communicator can be restored; restore that, and split it again");
        }
        if (interruptedShrink != null) {
            interruptedShrink.child().lifetime().close();
            interruptedShrink = null;
        }
        agree(false, timeoutNanos);
        Events.recovered(members.job().folder().name(), "restored the communicator");
    }

    /** Returns a decision of the wanted kind that includes this rank. */
    private long agree(boolean shrink, long timeoutNanos) {
        meeting.checkOpen();
        members.beginRepair();
        while (true) {
            if (number == 0) {
                number = members.decidedRepair() + 1;
            }
            if (Trace.ON) {
                meeting.trace(TraceEvent.REPAIR, number);
            }
            if (members.decidedRepair() < number) {
                takeTicket(shrink);
            }
            long decision = awaitDecision(shrink, timeoutNanos);
            if (Trace.ON) {
                meeting.trace(TraceEvent.PASSED, number);
            }
            number = 0;
            if (includesThisProcess(decision)) {
                apply(decision);
                if (isShrink(decision) == shrink) {
                    return decision;
                }
                members.beginRepair(); // that decided an earlier request of the other kind, so ask again
            }
        }
    }

    private void takeTicket(boolean shrink) {
        Memory.getAndSetLong(members.seat(members.rank(), TICKET_OFFSET), ownTicket(number, shrink));
        Bell.wake(members.field(MeetingLayout.BELL_OFFSET));
    }

    private long ownTicket(int repair, boolean shrink) {
        return word(repair, members.job().incarnation(), shrink);
    }

    /** A rank that has just been restarted may find a decision that was made with its predecessor's ticket. */
    private boolean includesThisProcess(long decision) {
        long ticket = ticket(members.rank());
        return proposal(middle(decision)).get(members.rank())
                && numberOf(ticket) == numberOf(decision)
                && middle(ticket) == members.job().incarnation()
                && (!isShrink(decision) || isOnRoster());
    }

    private boolean isOnRoster() {
        return members.incarnation(members.rank()) == members.job().incarnation();
    }

    private long awaitDecision(boolean shrink, long timeoutNanos) {
        long address = members.field(MeetingLayout.DECISION_OFFSET);
        WaitKind kind = shrink ? WaitKind.SHRINK : WaitKind.RESTORE;
        try (Wait wait = Wait.begin(meeting, kind, members.field(MeetingLayout.BELL_OFFSET))
                .within(timeoutNanos)) {
            while (true) {
                long decision = Memory.getLongVolatile(address);
                if (numberOf(decision) >= number) {
                    return decision;
                }
                if (!wait.pause()) {
                    continue;
                }
                BitSet ready = new BitSet();
                BitSet missing = new BitSet();
                takeStock(shrink, ready, missing);
                missing.stream().forEach(wait::blockedBy);
                if (missing.isEmpty() && (!shrink || ready.nextSetBit(0) == members.rank())) {
                    propose(ready, shrink, decision);
                } else if (wait.isExpired() && members.decidedRepair() < number) {
                    throw Deadline.timeout(timeoutNanos, "ranks " + missing + " to come back and call restore");
                }
            }
        }
    }

    private void takeStock(boolean shrink, BitSet ready, BitSet missing) {
        for (int rank = 0; rank < members.size(); rank++) {
            long ticket = ticket(rank);
            if (shrink && members.fate(rank) != Fate.ALIVE) {
                continue;
            }
            boolean stands = ticket == word(number, middle(ticket), shrink)
                    && members.job().liveness().of(members.jobRank(rank), middle(ticket)) == Fate.ALIVE;
            (stands ? ready : missing).set(rank);
        }
    }

    private void propose(BitSet ranks, boolean shrink, long lastDecision) {
        long address = members.field(MeetingLayout.DECISION_OFFSET);
        long id = shrink ? createMeetingFile(ranks) : NO_FILE;
        long[] words = Arrays.copyOf(ranks.toLongArray(), PROPOSAL_WORDS);
        for (int i = 0; i < words.length; i++) {
            Memory.putLong(members.seat(members.rank(), PROPOSAL_OFFSET + i * Long.BYTES), words[i]);
        }
        Memory.putLong(members.seat(members.rank(), PROPOSED_FILE_OFFSET), id);
        // Releases the proposal to awaitDecision.
        if (Memory.compareAndSetLong(address, lastDecision, word(number, members.rank(), shrink))) {
            Bell.wake(members.field(MeetingLayout.BELL_OFFSET));
        } else {
            SharedFile.delete(Derivation.path(members, id));
        }
    }

    /** A failure is decided like a success, so that it reaches the ranks that wait for this one's proposal. */
    private long createMeetingFile(BitSet ranks) {
        long id = members.job().newId();
        try {
            Derivation.create(members, ranks.stream().toArray(), id);
            return id;
        } catch (RmaException e) {
            creationFailure = e;
            discard(id);
            return NO_FILE;
        }
    }

    private BitSet proposal(int proposer) {
        long[] words = new long[PROPOSAL_WORDS];
        Arrays.setAll(words, i -> Memory.getLong(members.seat(proposer, PROPOSAL_OFFSET + i * Long.BYTES)));
        return BitSet.valueOf(words);
    }

    private void apply(long decision) {
        int decided = numberOf(decision);
        if (!isShrink(decision)) { // every rank writes the roster, since none waits for another to do it
            for (int rank = 0; rank < members.size(); rank++) {
                enrol(rank, decided);
            }
        }
        members.beginGeneration(decided);
        meeting.restart();
        for (Restartable restartable : members.lifetime().ownersBelow(Restartable.class)) {
            restartable.restart(members);
        }
    }

    /**
     * A ticket for a later repair is that of a rank which has enrolled itself, or of a successor which took no part in
     * this one. The roster is read first, so that a slow writer cannot undo a quicker one's newer entry.
     */
    private void enrol(int rank, int decided) {
        int enrolled;
        long ticket;
        do {
            enrolled = members.incarnation(rank);
            ticket = ticket(rank);
        } while (numberOf(ticket) == decided
                && !Memory.compareAndSetInt(members.field(MeetingLayout.rosterOffset(rank)), enrolled, middle(ticket)));
    }

    private long ticket(int rank) {
        return Memory.getLongVolatile(members.seat(rank, TICKET_OFFSET));
    }

    private static long word(int repair, int middle, boolean shrink) {
        return (long) repair << 32 | (long) middle << 1 | (shrink ? 1 : 0);
    }

    private static int numberOf(long word) {
        return (int) (word >>> 32);
    }

    private static int middle(long word) {
        return (int) word >>> 1;
    }

    private static boolean isShrink(long word) {
        return (word & 1) != 0;
    }
}
