package dev.oriel;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.oriel.internal.collective.Call;
import dev.oriel.internal.collective.Collectives;
import dev.oriel.internal.collective.Derivation;
import dev.oriel.internal.collective.Meeting;
import dev.oriel.internal.collective.Meeting.Claim;
import dev.oriel.internal.collective.Repair;
import dev.oriel.internal.config.Settings;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.job.JobRequest.Entry;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.launch.Placement;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.wait.Deadline;
import dev.oriel.internal.window.ApiAccess;
import dev.oriel.internal.window.WindowEngine;
import dev.oriel.internal.window.WindowFactory;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A group of processes, called ranks, that make collective calls and create windows together: a whole job or a part of
 * one. A job has at most 256 ranks.
 *
 * <p>A parallel program starts all its ranks together, with {@link #world()} or {@link #join}. Services start, stop and
 * restart one by one, with {@link #open}.
 *
 * <p>A <i>collective</i> method must be called by all ranks, in the same order, and blocks until all have called it. It
 * fails on all of them with an {@link RmaException} if they make different calls ({@code NOT_SAME}), disagree on an
 * argument ({@code ROOT}, {@code COUNT}, {@code OP}, {@code TYPE}), or if one has a bad argument. It ends early as
 * <a href="package-summary.html#waiting">every wait</a> does. Any other method is local, and does not block unless it
 * says so. Once the communicator is closed, collective calls, {@link #failedRanks()}, {@link #status},
 * {@link #allocator()} and {@link #newAllocator} throw class {@code COMM}. If two threads of a rank make collective
 * calls at the same time, one may get {@code NOT_SAME}, on that rank alone.
 *
 * <p>The first collective call that moves more than 4 KiB, or that takes an array of sizes, reserves 260 KiB of shared
 * memory on each rank, until the communicator is closed. If there is no room, such calls work without it, but slowly.
 * Other ranks read a send buffer in place if it comes from an {@linkplain #allocator() allocator} or lies in an
 * allocated window that all ranks have open; any other buffer is copied through that memory.
 *
 * <p>Once all ranks have entered such a call, an interrupt no longer ends it, and the interrupt status stays set. A
 * death or a closed buffer then fails the call on all ranks, and leaves the contents of the receive buffers undefined.
 *
 * <p>A segment is only bytes, so nothing checks that a reduction's datatype is the type of the array behind it.
 */
public final class Communicator implements AutoCloseable {
    private static final long[] NO_COUNTS = {};

    private static @Nullable Placement placement;
    private static @Nullable Communicator launched;

    static {
        ApiAccess.provide(new ApiAccess() {
            @Override
            public WindowFactory windowsOf(Object communicator) {
                return ((Communicator) communicator).windows();
            }

            @Override
            public JobFolder folderOf(Object options, String job) {
                return ((JobOptions) options).folder(job);
            }

            @Override
            public WindowEngine engineOf(Object window) {
                return ((Window) window).engine();
            }
        });
    }

    private final JobContext context;
    private final Meeting meeting;
    private final Collectives collectives;
    private final Repair repair;
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile ErrorHandler errorHandler;

    private Communicator(JobContext context, Meeting meeting, ErrorHandler errorHandler) {
        this.context = context;
        this.meeting = meeting;
        this.errorHandler = errorHandler;
        repair = new Repair(meeting);
        collectives = new Collectives(meeting, context.heap());
    }

    /** Makes a further handle on the same communicator. */
    private Communicator(Communicator other) {
        context = other.context;
        meeting = other.meeting;
        errorHandler = other.errorHandler;
        repair = other.repair;
        collectives = other.collectives;
    }

    private static Communicator enterJob(String job, int rank, int size, JobOptions options, Entry entry) {
        JobContext context = JobContext.begin(options.request(job, rank, size, entry));
        Meeting meeting = Meeting.ofJob(context.job());
        return new Communicator(context, meeting, context.initialHandler());
    }

    /**
     * Returns the job that a launcher has started this process in, or a job of one rank if there is no launcher. The
     * first call blocks as {@link #join} does. Later calls return further handles on the same job, which the rank
     * leaves when all handles are closed. As after {@code MPI_Finalize}, the ranks may then be unable to form the job
     * again, so keep one handle open for as long as any part of the program needs the job.
     *
     * @throws RmaException as {@code join} does, and of class {@code COMM} if the launch spans several hosts
     */
    public static synchronized Communicator world() {
        if (placement().hasOtherHosts()) {
            throw new RmaException(
                    ErrorClass.COMM,
                    "This launch spans several hosts, and an Oriel job lives on one. Communicator.node() gives the"
                            + " ranks of this host");
        }
        return node();
    }

    /**
     * Returns a job of those ranks of an {@code mpirun}, {@code mpiexec} or {@code srun} launch that run on this host.
     * If the launch has only one host, it is the same as {@link #world()}. It blocks as that method does, and throws as
     * {@link #join} does.
     */
    public static synchronized Communicator node() {
        if (launched != null && launched.context.extend()) {
            return new Communicator(launched);
        }
        Placement here = placement();
        launched = enterJob(here.job(), here.rank(), here.size(), JobOptions.defaults(), Entry.LAUNCHED);
        return launched;
    }

    private static Placement placement() {
        if (placement == null) {
            placement = Placement.from(Settings.system());
        }
        return placement;
    }

    /** As {@link #join(String, int, int, JobOptions)}, with the default options. */
    public static Communicator join(String job, int rank, int size) {
        return join(job, rank, size, JobOptions.defaults());
    }

    /**
     * Forms a new job, and blocks until all its ranks have joined, in any order. Any files that a killed job of that
     * name has left behind are removed. A join that fails on one rank fails on all that are waiting.
     *
     * @param job up to 72 bytes of UTF-8, without {@code /} or control characters
     * @throws RankFailedException if a rank ends before all have joined
     * @throws RmaException of class {@code TIMEOUT}, listing the missing ranks; {@code RANK} if the rank is out of
     *     range or taken; {@code SIZE} if ranks disagree on the size; {@code ARG} for a bad name; {@code IO} or
     *     {@code NO_MEM} if the job's files cannot be used
     */
    public static Communicator join(String job, int rank, int size, JobOptions options) {
        return enterJob(job, rank, size, options, Entry.JOIN);
    }

    /** As {@link #open(String, int, int, JobOptions)}, with the default options. */
    public static Communicator open(String job, int rank, int size) {
        return open(job, rank, size, JobOptions.defaults());
    }

    /**
     * Creates a job or enters an existing one, without waiting for the other ranks. It waits only if the previous
     * process with this rank is still exiting. The job lasts while any rank is running, or until it is removed if it is
     * {@linkplain JobOptions#withPersistence persistent}. A restarted rank can use windows, locks, atomics and signals
     * at once, and collective calls after a {@link #restore}.
     *
     * @throws RmaException as {@link #join(String, int, int, JobOptions) join} does
     */
    public static Communicator open(String job, int rank, int size, JobOptions options) {
        return enterJob(job, rank, size, options, Entry.OPEN);
    }

    /** As {@link #openAny(String, int, JobOptions)}, with the default options. */
    public static Communicator openAny(String job, int size) {
        return openAny(job, size, JobOptions.defaults());
    }

    /**
     * As {@link #open(String, int, int, JobOptions) open}, and takes the lowest rank that no process has. That may be
     * the rank of a dead process, in which case this process gets the messages that are still waiting in that rank's
     * channels.
     *
     * @throws RmaException of class {@code RANK} if all ranks are taken, and as {@code open} does
     */
    public static Communicator openAny(String job, int size, JobOptions options) {
        return enterJob(job, 0, size, options, Entry.OPEN_ANY);
    }

    /**
     * Removes a job in which no rank is running, with all its data, even if it is persistent or damaged. Blocks for a
     * few seconds at most, if a process is entering or leaving the job.
     *
     * @return whether there was such a job
     * @throws RmaException of class {@code COMM} if a rank is running, {@code ARG} for a bad name, {@code IO} if the
     *     job's files cannot be removed
     */
    public static boolean remove(String job, JobOptions options) {
        return options.folder(job).remove();
    }

    /** Returns this process's rank, from 0. */
    public int rank() {
        return meeting.members().rank();
    }

    /** Returns the number of ranks, present or not. */
    public int size() {
        return meeting.members().size();
    }

    /** Returns the job's name. */
    public String jobName() {
        return context.job().folder().name();
    }

    /** Returns whether this process created the job, rather than entering one that existed. */
    public boolean createdJob() {
        return context.job().isCreator();
    }

    /**
     * Returns, without waiting, the ranks whose process has ended without closing its communicator, and that have not
     * come back. A stopped, paused or slow rank is never among them.
     */
    public Group failedRanks() {
        try (Guard _ = enter()) {
            return meeting.members().dead();
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Returns, without waiting, the state of the latest process to have that rank in the job.
     *
     * @throws RmaException of class {@code RANK} if there is no such rank
     */
    public RankStatus status(int rank) {
        try (Guard _ = enter()) {
            if (rank < 0 || rank >= size()) {
                throw Membership.noSuchRank(rank, size());
            }
            return context.status(meeting.members().jobRank(rank));
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Blocks until all ranks have called it. Collective. */
    public void barrier() {
        try (Guard _ = enter()) {
            collectives.barrier();
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Returns the root's value. Collective. */
    public long broadcastLong(int root, long value) {
        try (Guard _ = enter()) {
            return collectives.broadcast(Call.BROADCAST_LONG, root, value);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Returns the root's value. Collective. */
    public double broadcastDouble(int root, double value) {
        try (Guard _ = enter()) {
            long bits = Double.doubleToRawLongBits(value);
            return Double.longBitsToDouble(collectives.broadcast(Call.BROADCAST_DOUBLE, root, bits));
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Copies the root's buffer into the others' buffers, which have the same size. Collective. */
    public void broadcast(int root, MemorySegment buffer) {
        try (Guard _ = enter();
                Claim _ = meeting.claim()) {
            collectives.movement().broadcast(root, buffer);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Returns all ranks' values, combined. Collective. */
    public long allReduceLong(long value, Op op) {
        try (Guard _ = enter()) {
            return collectives.allReduceLong(value, Datatype.LONG.map(), op);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Returns all ranks' values, combined in rank order, so that the result is the same on every rank and in every run.
     * Collective.
     */
    public double allReduceDouble(double value, Op op) {
        try (Guard _ = enter()) {
            return collectives.allReduceDouble(value, Datatype.DOUBLE.map(), op);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Combines all ranks' {@code send} buffers, element by element and in rank order, into the root's {@code receive}
     * buffer, which may be its {@code send} buffer. On the other ranks, {@code receive} is ignored. Collective.
     *
     * @param element a predefined datatype
     * @throws RmaException of class {@code COUNT} unless {@code send} holds whole elements, {@code TRUNCATE} if
     *     {@code receive} is too short, {@code BUFFER} if the two overlap in part
     */
    public void reduce(int root, MemorySegment send, MemorySegment receive, Datatype element, Op op) {
        try (Guard _ = enter();
                Claim _ = meeting.claim()) {
            collectives.reductions().reduce(Call.REDUCE, root, send, receive, element.map(), op);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** As {@link #reduce}, and every rank receives the result. Collective. */
    public void allReduce(MemorySegment send, MemorySegment receive, Datatype element, Op op) {
        try (Guard _ = enter();
                Claim _ = meeting.claim()) {
            collectives.reductions().reduce(Call.ALL_REDUCE, 0, send, receive, element.map(), op);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Replaces {@code count} elements from {@code index} on by those of all ranks, combined as {@link #reduce} does.
     * Collective.
     *
     * @throws RmaException of class {@code BUFFER} if the range does not lie in the array
     */
    public void allReduce(double[] values, int index, int count, Op op) {
        try (Guard _ = enter();
                Claim _ = meeting.claim()) {
            collectives.reductions().allReduce(values, index, count, JAVA_DOUBLE, Datatype.DOUBLE.map(), op);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** As {@link #allReduce(double[], int, int, Op)}. Collective. */
    public void allReduce(float[] values, int index, int count, Op op) {
        try (Guard _ = enter();
                Claim _ = meeting.claim()) {
            collectives.reductions().allReduce(values, index, count, JAVA_FLOAT, Datatype.FLOAT.map(), op);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** As {@link #allReduce(double[], int, int, Op)}. Collective. */
    public void allReduce(long[] values, int index, int count, Op op) {
        try (Guard _ = enter();
                Claim _ = meeting.claim()) {
            collectives.reductions().allReduce(values, index, count, JAVA_LONG, Datatype.LONG.map(), op);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** As {@link #allReduce(double[], int, int, Op)}. Collective. */
    public void allReduce(int[] values, int index, int count, Op op) {
        try (Guard _ = enter();
                Claim _ = meeting.claim()) {
            collectives.reductions().allReduce(values, index, count, JAVA_INT, Datatype.INT.map(), op);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** As {@link #reduce}, and each rank receives the result over the ranks up to itself. Collective. */
    public void scan(MemorySegment send, MemorySegment receive, Datatype element, Op op) {
        try (Guard _ = enter();
                Claim _ = meeting.claim()) {
            collectives.reductions().reduce(Call.SCAN, 0, send, receive, element.map(), op);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** As {@link #scan}, over the ranks before the caller. Rank 0's {@code receive} buffer is ignored. Collective. */
    public void exclusiveScan(MemorySegment send, MemorySegment receive, Datatype element, Op op) {
        try (Guard _ = enter();
                Claim _ = meeting.claim()) {
            collectives.reductions().reduce(Call.EXCLUSIVE_SCAN, 0, send, receive, element.map(), op);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Returns all ranks' values, by rank. Collective. */
    public long[] allGatherLong(long value) {
        try (Guard _ = enter()) {
            return collectives.allGather(Call.ALL_GATHER_LONG, value);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Returns all ranks' values, by rank. Collective. */
    public double[] allGatherDouble(double value) {
        try (Guard _ = enter()) {
            long[] bits = collectives.allGather(Call.ALL_GATHER_DOUBLE, Double.doubleToRawLongBits(value));
            return Arrays.stream(bits).mapToDouble(Double::longBitsToDouble).toArray();
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Lays all ranks' {@code send} buffers, which have the same size, end to end in the root's {@code receive} buffer.
     * On the other ranks, {@code receive} is ignored. Collective.
     *
     * @throws RmaException of class {@code TRUNCATE} if {@code receive} is too short, {@code BUFFER} if {@code send}
     *     overlaps it and is not this rank's place in it
     */
    public void gather(int root, MemorySegment send, MemorySegment receive) {
        try (Guard _ = enter();
                Claim _ = meeting.claim()) {
            collectives.movement().gather(Call.GATHER, root, send, receive, NO_COUNTS);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** As {@link #gather(int, MemorySegment, MemorySegment)}, and every rank receives the result. Collective. */
    public void allGather(MemorySegment send, MemorySegment receive) {
        try (Guard _ = enter();
                Claim _ = meeting.claim()) {
            collectives.movement().gather(Call.ALL_GATHER, 0, send, receive, NO_COUNTS);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * As {@link #gather(int, MemorySegment, MemorySegment)} for {@code send} buffers of different sizes. Collective.
     *
     * @param receiveBytes on the root, the size of each rank's {@code send} buffer; ignored elsewhere
     * @throws RmaException of class {@code COUNT} if a size differs from that of the rank's buffer; {@code ARG} unless
     *     there is a size for each rank
     */
    public void gather(int root, MemorySegment send, MemorySegment receive, long[] receiveBytes) {
        try (Guard _ = enter();
                Claim _ = meeting.claim()) {
            collectives.movement().gather(Call.GATHER_COUNTED, root, send, receive, receiveBytes);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** As {@link #gather(int, MemorySegment, MemorySegment, long[])}, with every rank as a root. Collective. */
    public void allGather(MemorySegment send, MemorySegment receive, long[] receiveBytes) {
        try (Guard _ = enter();
                Claim _ = meeting.claim()) {
            collectives.movement().gather(Call.ALL_GATHER_COUNTED, 0, send, receive, receiveBytes);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Cuts the root's {@code send} buffer into blocks, and gives one to each rank, in rank order. A block is as long as
     * the {@code receive} buffers, which all have the same size. On the other ranks, {@code send} is ignored.
     * Collective.
     *
     * @throws RmaException of class {@code COUNT} if {@code send} is too short, {@code BUFFER} if {@code receive}
     *     overlaps it and is not the root's block of it
     */
    public void scatter(int root, MemorySegment send, MemorySegment receive) {
        try (Guard _ = enter();
                Claim _ = meeting.claim()) {
            collectives.movement().scatter(Call.SCATTER, root, send, NO_COUNTS, receive);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * As {@link #scatter(int, MemorySegment, MemorySegment)} for {@code receive} buffers of different sizes.
     * Collective.
     *
     * @param sendBytes on the root, the size of each rank's {@code receive} buffer; ignored elsewhere
     * @throws RmaException of class {@code COUNT} if a size differs from that of the rank's buffer; {@code ARG} unless
     *     there is a size for each rank
     */
    public void scatter(int root, MemorySegment send, long[] sendBytes, MemorySegment receive) {
        try (Guard _ = enter();
                Claim _ = meeting.claim()) {
            collectives.movement().scatter(Call.SCATTER_COUNTED, root, send, sendBytes, receive);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Cuts {@code send} into an equal block for each rank, and lays the blocks that are meant for this rank end to end
     * in {@code receive}. Collective.
     *
     * @throws RmaException of class {@code COUNT} if {@code send} does not divide evenly, {@code TRUNCATE} if {@code
     *     receive} is too short, {@code BUFFER} if the two overlap
     */
    public void allToAll(MemorySegment send, MemorySegment receive) {
        try (Guard _ = enter();
                Claim _ = meeting.claim()) {
            collectives.movement().allToAll(Call.ALL_TO_ALL, send, NO_COUNTS, receive, NO_COUNTS);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * As {@link #allToAll(MemorySegment, MemorySegment)} for blocks of different sizes. Collective.
     *
     * @param sendBytes the size of the block for each rank
     * @param receiveBytes the size of the block from each rank
     * @throws RmaException of class {@code COUNT} if two ranks give different sizes for a block, or {@code send} is too
     *     short; {@code ARG} unless each array has a size for each rank
     */
    public void allToAll(MemorySegment send, long[] sendBytes, MemorySegment receive, long[] receiveBytes) {
        try (Guard _ = enter();
                Claim _ = meeting.claim()) {
            collectives.movement().allToAll(Call.ALL_TO_ALL_COUNTED, send, sendBytes, receive, receiveBytes);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Returns a communicator of the ranks that pass the same color, ordered by key and then by their rank here.
     * Collective.
     */
    public Communicator split(int color, int key) {
        return derive(() -> Derivation.split(meeting, color, key));
    }

    /** Returns a communicator of the same ranks, whose collective calls are independent of this one's. Collective. */
    public Communicator duplicate() {
        return split(0, 0);
    }

    /**
     * Returns a communicator of the surviving ranks, in the same order. Collective over those ranks: it does not fail
     * for a death, before or during the call. Ranks that wait for the caller in a collective call, a fence or
     * post-start-complete-wait (PSCW) get a {@link RankFailedException}, so that they can call it too. Fence and PSCW
     * epochs on this communicator's windows end; the windows stay usable under locks.
     *
     * @throws RmaException on all ranks if one of them cannot enter the new communicator; they may call it again
     */
    public Communicator shrink() {
        return derive(() -> {
            try (Claim _ = meeting.claim()) {
                collectives.forgetPeers();
                return repair.shrink();
            }
        });
    }

    /**
     * Makes collective calls, fences and post-start-complete-wait (PSCW) work again after ranks have been restarted.
     * Collective over all ranks of the job, and blocks until the dead ones are back and have called it too. Ranks that
     * wait for the caller get a {@link RankFailedException}, as with {@link #shrink}. Fence and PSCW epochs on this
     * communicator's windows end, but locks stay held.
     *
     * @throws RmaException of class {@code TIMEOUT}, after which the rank must call this again, or {@code shrink};
     *     {@code COMM} if this is a derived communicator
     */
    public void restore(Duration timeout) {
        try (Guard _ = enter();
                Claim _ = meeting.claim()) {
            collectives.forgetPeers();
            repair.restore(Deadline.nanos(timeout));
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /**
     * Returns this rank's default allocator of memory that other ranks can map. It is closed when the rank leaves the
     * job.
     *
     * @throws RmaException as {@link AllocatorOptions#defaults()} does
     */
    public SharedAllocator allocator() {
        try (Guard _ = enter()) {
            return context.allocator(this);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Returns a further allocator, which is closed at the latest when the rank leaves the job. */
    public SharedAllocator newAllocator(AllocatorOptions options) {
        try (Guard _ = enter()) {
            return new SharedAllocator(context.heap(), options, this::reported);
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    /** Returns the handler of this communicator's errors, and of those of its allocators, halos and channels. */
    public ErrorHandler errorHandler() {
        return errorHandler;
    }

    /** Replaces the {@linkplain #errorHandler() error handler}, on this rank only. */
    public void setErrorHandler(ErrorHandler handler) {
        errorHandler = Objects.requireNonNull(handler);
    }

    /**
     * Halts every rank of the job with the exit code, whoever started them, without running shutdown hooks. Not
     * collective. It does not return.
     */
    public void abort(int code) {
        abort(code, true);
    }

    void abort(int code, boolean wholeJob) {
        int[] ranks = wholeJob
                ? IntStream.range(0, context.job().size()).toArray()
                : meeting.members().jobRanks();
        context.job().abort(ranks, code);
    }

    /**
     * Closes the communicator, without waiting for any rank; those that wait for this one get a {@link
     * RankFailedException}. Closing a job's own communicator leaves the job, and closes all of the rank's windows,
     * allocators and derived communicators. The windows of a derived communicator outlive it. A second call does
     * nothing.
     */
    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        if (meeting.members().isWholeJob()) {
            context.end();
        } else {
            meeting.lifetime().close();
        }
    }

    /** Returns the rank, the size and the job's name, for messages. */
    @Override
    public String toString() {
        return "rank " + rank() + " of " + size() + " in job \"" + jobName() + "\"";
    }

    /** A communicator that has been made is returned even if this one has closed, since peers will wait on it. */
    private Communicator derive(Supplier<Meeting> maker) {
        try {
            Guard guard = enter();
            try {
                Meeting child = maker.get();
                return new Communicator(context, child, errorHandler);
            } finally {
                guard.release();
            }
        } catch (RmaException e) {
            throw handled(e);
        }
    }

    private Guard enter() {
        checkHandle();
        return meeting.lifetime().enter();
    }

    /** Other handles on a launched job may keep its lifetime open. */
    private void checkHandle() {
        if (closed.get()) {
            throw meeting.lifetime().closedError();
        }
    }

    WindowFactory windows() {
        checkHandle();
        return new WindowFactory(meeting, context.heap());
    }

    ErrorHandler initialHandler() {
        return context.initialHandler();
    }

    RmaException handled(RmaException met) {
        return reported(meeting.lifetime().explain(met));
    }

    RmaException reported(RmaException error) {
        errorHandler.handle(this, null, error);
        return error;
    }
}
