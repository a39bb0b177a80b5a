package dev.oriel.internal.job;

import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.internal.sys.Memory;
import java.util.BitSet;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The ranks of one communicator, and whether each can still take part in what they do together.
 *
 * <p>A rank takes part as the incarnation that the roster names. Its successor knows nothing of the rounds that the
 * others have counted, so it counts as failed until all ranks restore the communicator. That starts a new generation,
 * whose counters begin at a number unrelated to any before; no shared word needs resetting by anyone but its writer.
 */
public final class Membership {
    private static final long GOLDEN_RATIO = 0x9e37_79b9_7f4a_7c15L;

    private final Job job;
    private final int[] jobRanks;
    private final int rank;
    private final long meeting;
    private final @Nullable Mapping ownMapping;
    /** The communicator and each of its windows, which may outlive it. */
    private final AtomicInteger users = new AtomicInteger(1);

    private volatile int repairs;
    private volatile long origin;
    private boolean outOfStep;

    private Membership(Job job, int[] jobRanks, int rank, long meeting, @Nullable Mapping ownMapping) {
        this.job = job;
        this.jobRanks = jobRanks;
        this.rank = rank;
        this.meeting = meeting;
        this.ownMapping = ownMapping;
    }

    public static Membership ofJob(Job job) {
        int[] all = new int[job.size()];
        for (int i = 0; i < all.length; i++) {
            all[i] = i;
        }
        Membership members = new Membership(job, all, job.rank(), job.file().meeting(), null);
        members.beginGeneration(members.decidedRepair());
        return members;
    }

    /** Returns the membership of a derived communicator, whose roster is already written in its own mapping. */
    public static Membership derived(Job job, int[] jobRanks, int rank, Mapping meeting) {
        return new Membership(job, jobRanks, rank, meeting.address(), meeting);
    }

    public Job job() {
        return job;
    }

    public int rank() {
        return rank;
    }

    public int size() {
        return jobRanks.length;
    }

    public int jobRank(int member) {
        return jobRanks[member];
    }

    public int[] jobRanks() {
        return jobRanks.clone();
    }

    public boolean isWholeJob() {
        return ownMapping == null;
    }

    /** Returns the address of a field of the meeting place. */
    public long field(long offset) {
        return meeting + offset;
    }

    /** Returns the address of a field of a member's seat. */
    public long seat(int member, int offset) {
        return meeting + MeetingLayout.seatOffset(size(), member) + offset;
    }

    /** Returns the incarnation that takes part, or 0 if the member has not come yet. */
    public int incarnation(int member) {
        return Memory.getIntVolatile(field(MeetingLayout.rosterOffset(member)));
    }

    /** Returns the number that this generation's counters start from. */
    public long origin() {
        return origin;
    }

    /** Returns the number of the repair that the member asks for. */
    private int requestedRepair(int member) {
        return (int) (Memory.getLongVolatile(seat(member, MeetingLayout.TICKET_OFFSET)) >>> 32);
    }

    /** Notes that this rank has asked for a repair, and can do nothing collective until that is decided. */
    public void beginRepair() {
        outOfStep = true;
    }

    /** Returns the number of the last repair that was decided, or 0. */
    public int decidedRepair() {
        return (int) (Memory.getLongVolatile(field(MeetingLayout.DECISION_OFFSET)) >>> 32);
    }

    public void beginGeneration(int repair) {
        long revivals = Memory.getInt(job.file().field(JobLayout.REVIVALS_OFFSET));
        origin = (revivals << 32 | repair) * GOLDEN_RATIO;
        repairs = repair;
        outOfStep = incarnation(rank) != job.incarnation();
    }

    /** Throws unless this rank can take part in collective calls. */
    public void checkInStep() {
        if (outOfStep) {
            throw new RankFailedException(
                    Group.of(rank),
                    "Rank " + rank + " has been restarted, or has an unfinished repair. Collective calls, fences and"
                            + " PSCW work again once every rank has called Communicator.restore()");
        }
    }

    /** Returns whether the incarnation on the roster has died or left. */
    public boolean isGone(int member) {
        int incarnation = incarnation(member);
        return incarnation != 0 && !job.file().isAlive(jobRanks[member], incarnation);
    }

    public boolean hasClosed(int member) {
        return Memory.getIntVolatile(seat(member, MeetingLayout.CLOSED_OFFSET)) != 0;
    }

    /** Returns whether it is in vain to wait for the member: it is gone, or itself waits for a repair. */
    public boolean hasFailed(int member) {
        return isGone(member) || requestedRepair(member) > repairs;
    }

    /**
     * Describes why a wait cannot end.
     *
     * @param awaited members that have failed, or else have closed what is waited on
     */
    public RankFailedException failure(WaitKind kind, BitSet awaited, String closedThing) {
        job.haltIfAborted();
        BitSet blamed = new BitSet();
        for (int member = 0; member < size(); member++) {
            blamed.set(member, awaited.get(member) && (isGone(member) || !hasFailed(member)));
        }
        if (blamed.isEmpty()) { // the awaited ranks wait for a repair: blame what made them ask for it
            for (int member = 0; member < size(); member++) {
                blamed.set(member, isGone(member));
            }
        }
        if (blamed.isEmpty()) {
            blamed = awaited;
        }
        StringJoiner reasons = new StringJoiner("; ", "Cannot finish " + kind.words() + ": ", "");
        for (int member = blamed.nextSetBit(0); member >= 0; member = blamed.nextSetBit(member + 1)) {
            reasons.add("rank " + member + " " + reason(member, closedThing));
        }
        return new RankFailedException(groupOf(blamed), reasons.toString());
    }

    private String reason(int member, String closedThing) {
        if (isGone(member)) {
            return job.file().fate(jobRanks[member], incarnation(member));
        }
        return hasFailed(member) ? "has called shrink or restore" : "has closed the " + closedThing;
    }

    /** Returns the members whose latest process ended without leaving. */
    public Group dead() {
        BitSet dead = new BitSet();
        for (int member = 0; member < size(); member++) {
            dead.set(member, job.file().state(jobRanks[member]) == RankState.DEAD);
        }
        return groupOf(dead);
    }

    public static Group groupOf(BitSet ranks) {
        return Group.of(ranks.stream().toArray());
    }

    public static RmaException noSuchRank(int rank, int size) {
        return new RmaException(ErrorClass.RANK, "There is no rank " + rank + ": the ranks are 0 to " + (size - 1));
    }

    public void retain() {
        users.incrementAndGet();
    }

    public void release() {
        if (users.decrementAndGet() == 0 && ownMapping != null) {
            ownMapping.close();
        }
    }
}
