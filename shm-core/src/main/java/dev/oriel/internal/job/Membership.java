package dev.oriel.internal.job;

import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.RmaException;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Mapping;
import dev.oriel.internal.sys.Memory;
import java.util.BitSet;

/**
 * The ranks of one communicator, and whether each can still take part in collective calls.
 *
 * <p>The communicator's roster names one incarnation of each rank. A restarted rank does not know how many rounds the
 * others have counted, so it counts as failed until all ranks restore the communicator. A restore starts a new
 * generation, whose counters begin at a value unrelated to earlier ones. So no rank ever has to reset a shared word
 * that another rank writes.
 */
public final class Membership {
    private static final long GOLDEN_RATIO = 0x9e37_79b9_7f4a_7c15L;

    private final Job job;
    private final int[] jobRanks;
    private final int rank;
    private final long meeting;
    private final Lifetime lifetime;

    private volatile int repairs;
    private volatile long generation;
    private boolean outOfStep;

    private Membership(Job job, int[] jobRanks, int rank, long meeting, Lifetime lifetime) {
        this.job = job;
        this.jobRanks = jobRanks;
        this.rank = rank;
        this.meeting = meeting;
        this.lifetime = lifetime;
    }

    public static Membership ofJob(Job job) {
        int[] all = new int[job.size()];
        for (int i = 0; i < all.length; i++) {
            all[i] = i;
        }
        Membership members = new Membership(job, all, job.rank(), job.file().meeting(), job.lifetime());
        members.beginGeneration(members.decidedRepair());
        return members;
    }

    /** Returns the membership of a derived communicator, whose roster is already written in its own mapping. */
    public static Membership derived(Job job, int[] jobRanks, int rank, Mapping meeting) {
        Lifetime lifetime = job.lifetime().child(ErrorClass.COMM, "communicator", meeting);
        return new Membership(job, jobRanks, rank, meeting.address(), lifetime.closingWithLastChild());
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
        return lifetime.equals(job.lifetime());
    }

    /** Returns the parent of the communicator and of its windows, which may outlive it. */
    public Lifetime lifetime() {
        return lifetime;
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

    /** Returns the number that names this generation, and that its counters start from. */
    public long generation() {
        return generation;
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
        generation = (revivals << 32 | repair) * GOLDEN_RATIO;
        repairs = repair;
        outOfStep = incarnation(rank) != job.incarnation();
    }

    /** Throws unless this rank can take part in collective calls. */
    public void checkInStep() {
        if (outOfStep) {
            throw job.failures().needsRestore(rank);
        }
    }

    /** Returns the fate of the incarnation on the roster, in this communicator. */
    public Fate fate(int member) {
        Fate inJob = job.liveness().of(jobRanks[member], incarnation(member));
        boolean closed = Memory.getIntVolatile(seat(member, MeetingLayout.CLOSED_OFFSET)) != 0;
        return closed && inJob.mayCall() ? Fate.CLOSED : inJob;
    }

    /** Adds to a member's fate that it waits for a repair, and so makes no other collective call. */
    public Fate unlessRepairing(int member, Fate fate) {
        return fate.mayCall() && requestedRepair(member) > repairs ? Fate.REPAIRING : fate;
    }

    /** Returns the members whose latest process ended without leaving. */
    public Group dead() {
        BitSet dead = new BitSet();
        for (int member = 0; member < size(); member++) {
            job.liveness().correctByLock(jobRanks[member]);
            dead.set(member, job.liveness().ofLatest(jobRanks[member]).isDeath());
        }
        return groupOf(dead);
    }

    public static Group groupOf(BitSet ranks) {
        return Group.of(ranks.stream().toArray());
    }

    public static RmaException noSuchRank(int rank, int size) {
        return new RmaException(ErrorClass.RANK, "There is no rank " + rank + ": the ranks are 0 to " + (size - 1));
    }
}
