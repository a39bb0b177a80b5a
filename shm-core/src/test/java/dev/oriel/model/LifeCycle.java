package dev.oriel.model;

import static dev.oriel.model.World.NONE;

import dev.oriel.internal.job.Fate;
import dev.oriel.model.Explorer.Move;
import dev.oriel.model.World.Block;
import dev.oriel.model.World.Call;
import dev.oriel.model.World.Rank;
import dev.oriel.model.World.Step;
import dev.oriel.model.World.WindowFile;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The protocol by which the ranks of one job open, fence, free and close one named window, while they are killed,
 * leave and come back. Each rank may make any call at any time, so this covers all programs within the bounds.
 *
 * <p>A step is a store that peers can see, a change to the directory, or a decision on what was read. A loop over the
 * peers is one step where its words move only one way meanwhile, as arrivals do, and holders under the directory lock.
 *
 * <p>These are simplified. All ranks have joined at the start, and a collective allocation is over. A death is one
 * event, and makes a sweep due at once. The last rank stays, since the job would end with it. A restore is a ticket, a
 * decision and its application. There are no timeouts, interrupts, I/O errors or lingering closes.
 */
final class LifeCycle implements Explorer.Model<World> {
    static final String NAME_SPLIT = "a rank can use a window that the name no longer means";
    static final String NAME_OUTLIVES_FREE = "a free returns while the name still means its window";
    static final String WRONG_ROUND = "a fence passes on a round that is left over from another call";
    static final String REMOVED_WHILE_HELD = "a window is removed under a rank that holds it";
    static final String LEAK = "all is quiet, and a window that nobody holds is still there";

    /** The parts of the protocol that can be switched off, to show that the checks would miss them. */
    enum Rule {
        /** A fence that fails or is cut short leaves a mark. */
        FAILURE_MARKS,
        /** A fence looks at the marks of all ranks before it arrives, and not only at its own. */
        FENCE_READS_ALL_MARKS,
        /** A close between the two rounds of a free leaves a mark too. */
        MARK_BETWEEN_ROUNDS_OF_FREE,
        CATCH_UP_AFTER_OPENING,
        CLOSE_ENDS_WAITS,
        TICKET_ENDS_WAITS,
        RECHECK_IN_FREE,
        SECOND_ROUND_OF_FREE,
        RECHECK_IN_CLOSE,
        SWEEP,
        /** A sweep is due once a rank shows that it has left, and not only while it is still a holder. */
        SWEEP_AFTER_LEAVING
    }

    /** How the first window of the name is made. Later ones are always made by opening them. */
    enum Origin {
        OPENED,
        ALLOCATED
    }

    /**
     * What keeps the model finite.
     *
     * @param departures kills and leaves together; each may be followed by a restart
     * @param reopenings opens of a window that the process has closed, or that make the name's next window
     * @param rounds fences and frees on a window in one generation
     * @param midCall whether another thread may close the window, or leave, during a call
     */
    record Bounds(int ranks, int departures, int reopenings, int restores, int rounds, boolean midCall) {}

    private enum Event {
        OPEN,
        REOPEN,
        FENCE,
        FREE,
        CLOSE,
        RESTORE,
        LEAVE,
        KILL,
        RESTART,
        SWEEP,
        CONTINUE_CALL,
        CONTINUE_SWEEP
    }

    private static final List<Event> EVENTS = List.of(Event.values());

    // Each rank has one bit in either set of waits.
    private static final int RESTORE_SHIFT = 8;
    private static final int WINDOW_WAITS = (1 << RESTORE_SHIFT) - 1;
    private static final int RESTORE_WAITS = WINDOW_WAITS << RESTORE_SHIFT;

    private record Action(int rank, Event event, Call call, Step step) implements Move {
        /** A fence may not count on a peer to come back, or to give up. A restore is meant to wait for restarts. */
        @Override
        public int helps() {
            return switch (event) {
                case CONTINUE_CALL, CONTINUE_SWEEP -> WINDOW_WAITS | RESTORE_WAITS;
                case OPEN, FENCE -> WINDOW_WAITS;
                case RESTART, RESTORE -> RESTORE_WAITS;
                case REOPEN, FREE, CLOSE, LEAVE, KILL, SWEEP -> 0;
            };
        }

        @Override
        public String toString() {
            String what = switch (event) {
                case CONTINUE_CALL -> call + ": " + step;
                case CONTINUE_SWEEP -> "SWEEP: " + step;
                default -> event.toString();
            };
            return "rank " + rank + " " + what;
        }
    }

    private final Origin origin;
    private final Bounds bounds;
    private final Set<Rule> rules;

    LifeCycle(Origin origin, Bounds bounds, Set<Rule> rules) {
        this.origin = origin;
        this.bounds = bounds;
        this.rules = rules;
    }

    @Override
    public World initial() {
        World world = new World(bounds.ranks());
        if (origin == Origin.ALLOCATED) {
            WindowFile file = new WindowFile(true, bounds.ranks());
            file.inNameTable = true;
            world.files.add(file);
            for (int rank = 0; rank < bounds.ranks(); rank++) {
                world.ranks[rank].window = 0;
                file.blocks[rank].opener = 1;
            }
        }
        return world;
    }

    @Override
    public String key(World world) {
        return world.key();
    }

    @Override
    public void forEachMove(World world, BiConsumer<Move, World> successors) {
        for (int rank = 0; rank < bounds.ranks(); rank++) {
            Rank self = world.ranks[rank];
            for (Event event : EVENTS) {
                if (isPossible(world, rank, event)) {
                    World next = new World(world);
                    perform(next, rank, event);
                    Step step = event == Event.CONTINUE_SWEEP ? world.sweepStep : self.step;
                    successors.accept(new Action(rank, event, self.call, step), next);
                }
            }
        }
    }

    // The checks. Those that concern a single move are in passRound and removeName.

    @Override
    public @Nullable String violation(World world) {
        if (world.violation != null) {
            return world.violation;
        }
        boolean quiet = world.lockHolder == NONE && !world.sweepDue;
        boolean allocatedIsMapped = false;
        for (Rank rank : world.ranks) {
            boolean willClose = rank.call == Call.FREE || rank.call == Call.END_OF_FREE;
            if (holdsWindow(rank) && !willClose && rank.window != world.find()) {
                return NAME_SPLIT;
            }
            quiet &= rank.call == Call.NO_CALL;
            allocatedIsMapped |= rank.window == 0;
        }
        return quiet && world.hasAllocatedFile() && !allocatedIsMapped ? LEAK : null;
    }

    /** Asks the process itself, since the shared words that say so are what is being checked. */
    private static boolean holdsWindow(Rank rank) {
        return rank.window != NONE && rank.call != Call.OPEN && rank.call != Call.CLOSE && rank.call != Call.LEAVE;
    }

    @Override
    public int waits(World world) {
        int waits = 0;
        for (int rank = 0; rank < bounds.ranks(); rank++) {
            Call call = world.ranks[rank].call;
            if (call != Call.NO_CALL) {
                waits |= 1 << (call == Call.RESTORE ? RESTORE_SHIFT + rank : rank);
            }
        }
        return waits;
    }

    // What can happen.

    private boolean isPossible(World world, int rank, Event event) {
        Rank self = world.ranks[rank];
        boolean unlocked = world.lockHolder == NONE;
        if (self.fate != Fate.ALIVE) {
            return event == Event.RESTART && unlocked;
        }
        boolean idle = self.call == Call.NO_CALL;
        boolean canOpen = idle && unlocked && self.window == NONE;
        return switch (event) {
            case OPEN -> canOpen && isFirstOpening(world, rank);
            case REOPEN -> canOpen && !isFirstOpening(world, rank) && world.reopenings < bounds.reopenings();
            case FENCE, FREE ->
                idle
                        && self.window != NONE
                        && self.onRoster == self.incarnation
                        && world.blockOf(rank).round < bounds.rounds();
            case CLOSE -> self.window != NONE && self.call != Call.RESTORE && canCutOff(world, rank);
            case RESTORE -> idle && world.decidedRepair < bounds.restores();
            case LEAVE -> canDepart(world) && world.lockHolder != rank && canCutOff(world, rank);
            case KILL -> canDepart(world);
            case RESTART -> false;
            case SWEEP -> unlocked && world.sweepDue;
            case CONTINUE_CALL -> canContinue(world, rank);
            case CONTINUE_SWEEP -> world.lockHolder == rank && world.sweepStep != Step.IDLE;
        };
    }

    /** These are not rationed, or a fence could wait for a peer that only the bounds keep away. */
    private static boolean isFirstOpening(World world, int rank) {
        int window = world.find();
        return window == NONE
                ? world.files.isEmpty()
                : world.files.get(window).blocks[rank].opener != world.ranks[rank].incarnation;
    }

    private boolean canCutOff(World world, int rank) {
        boolean callHasLock = world.lockHolder == rank && world.sweepStep == Step.IDLE;
        return switch (world.ranks[rank].call) {
            case NO_CALL -> true;
            case FENCE, FREE, END_OF_FREE, RESTORE -> bounds.midCall() && !callHasLock;
            case OPEN, CLOSE, LEAVE -> false;
        };
    }

    private boolean canDepart(World world) {
        int staying = 0;
        for (Rank rank : world.ranks) {
            staying += rank.fate == Fate.ALIVE && rank.call != Call.LEAVE ? 1 : 0;
        }
        return staying > 1 && world.departures < bounds.departures();
    }

    private boolean canContinue(World world, int rank) {
        return switch (world.ranks[rank].step) {
            case IDLE -> false;
            case LOCK_TO_FREE, LOCK_TO_TIDY -> world.lockHolder == NONE;
            case SHOW_LEFT -> world.lockHolder != rank; // its lifeline ends a sweep first
            case END_WAIT -> haveAllArrived(world, rank) || waitsInVain(world, rank);
            case DECIDE -> world.decidedRepair >= world.ranks[rank].ticket || haveAllTickets(world, rank);
            default -> true;
        };
    }

    private void perform(World world, int rank, Event event) {
        switch (event) {
            case OPEN -> open(world, rank);
            case REOPEN -> {
                world.reopenings++;
                open(world, rank);
            }
            case FENCE -> meet(world, rank, Call.FENCE);
            case FREE -> meet(world, rank, Call.FREE);
            case CLOSE -> close(world, rank);
            case RESTORE -> takeTicket(world, rank);
            case LEAVE -> leave(world, rank);
            case KILL -> {
                world.departures++;
                endProcess(world, rank, Fate.DIED);
            }
            case RESTART -> restart(world, rank);
            case SWEEP -> beginSweep(world, rank);
            case CONTINUE_CALL -> continueCall(world, rank);
            case CONTINUE_SWEEP -> continueSweep(world);
        }
    }

    private void continueCall(World world, int rank) {
        Rank self = world.ranks[rank];
        switch (self.step) {
            case CREATE_FILE -> createFile(world, self);
            case ADD_NAME_AND_CATCH_UP -> attach(world, rank);
            case BEGIN_OPENING -> beginOpening(world, rank);
            case ARRIVE -> arrive(world, rank);
            case END_WAIT -> endWait(world, rank);
            case MARK_FAILURE -> markFailure(world, rank);
            case CHECK_ALL_FREE -> checkAllFree(world, rank);
            case LOCK_TO_FREE -> lockToFree(world, rank);
            case END_OPENING -> endOpening(world, rank);
            case CHECK_HOLDERS -> checkHolders(world, rank);
            case LOCK_TO_TIDY -> lockToTidy(world, rank);
            case REMOVE_NAME -> {
                removeName(world, self.window, self.call == Call.FREE);
                self.step = Step.DELETE_FILE;
            }
            case DELETE_FILE -> deleteFile(world, rank);
            case SHOW_LEFT -> endProcess(world, rank, Fate.LEFT);
            case DECIDE -> {
                world.decidedRepair = self.ticket;
                self.step = Step.APPLY;
            }
            case APPLY -> applyRepair(world, rank);
            case IDLE -> throw new AssertionError();
        }
    }

    private static void go(Rank self, Call call, Step step) {
        self.call = call;
        self.step = step;
    }

    private static void finish(Rank self) {
        go(self, Call.NO_CALL, Step.IDLE);
        self.late = false;
    }

    private static void unmapAndFinish(Rank self) {
        self.window = NONE;
        self.roundUnfinished = false;
        finish(self);
    }

    // Opening, all of it under the directory lock: NamedWindows, WindowEngine.open and ActiveTarget.catchUp.

    private static void open(World world, int rank) {
        Rank self = world.ranks[rank];
        world.lockHolder = rank;
        self.window = world.find();
        if (self.window == NONE) {
            go(self, Call.OPEN, Step.CREATE_FILE);
        } else if (world.fileOf(rank).allocated && !world.isHeld(world.fileOf(rank))) {
            go(self, Call.OPEN, Step.REMOVE_NAME);
        } else {
            go(self, Call.OPEN, Step.ADD_NAME_AND_CATCH_UP);
        }
    }

    private void createFile(World world, Rank self) {
        self.window = world.files.size();
        world.files.add(new WindowFile(false, bounds.ranks()));
        self.step = Step.ADD_NAME_AND_CATCH_UP;
    }

    private void attach(World world, int rank) {
        world.fileOf(rank).inNameTable = true;
        if (rules.contains(Rule.CATCH_UP_AFTER_OPENING)) {
            catchUp(world, rank);
        }
        world.ranks[rank].step = Step.BEGIN_OPENING;
    }

    private static void catchUp(World world, int rank) {
        Rank self = world.ranks[rank];
        Block own = world.blockOf(rank);
        if (own.generation != self.generation) {
            own.generation = self.generation;
            own.round = 0;
            own.freeRound = 0; // the real word stays, but no round of the new generation equals it
            own.failureMark = false;
            own.brokenOff = false;
            own.endsFree = false;
            self.roundUnfinished = false;
        }
        inheritMarks(world, rank);
    }

    private static void inheritMarks(World world, int rank) {
        for (Block block : world.fileOf(rank).blocks) {
            world.blockOf(rank).failureMark |= isMarked(block, world.ranks[rank]);
        }
    }

    private static boolean isMarked(Block block, Rank reader) {
        return block.failureMark && block.generation == reader.generation;
    }

    private static void beginOpening(World world, int rank) {
        Block own = world.blockOf(rank);
        own.freeRound = 0;
        own.opener = world.ranks[rank].incarnation;
        own.closed = false;
        world.lockHolder = NONE;
        finish(world.ranks[rank]);
    }

    // Fences: ActiveTarget.meet, Barrier and EpochFailures.

    private void meet(World world, int rank, Call call) {
        Rank self = world.ranks[rank];
        Block own = world.blockOf(rank);
        go(self, call, Step.ARRIVE);
        if (call == Call.FREE) {
            own.freeRound = self.roundUnfinished ? own.round : own.round + 1;
        }
        if (rules.contains(Rule.FENCE_READS_ALL_MARKS)) {
            inheritMarks(world, rank);
        }
        for (Block block : world.fileOf(rank).blocks) {
            self.late |= call == Call.FENCE && block.brokenOff && block.generation == self.generation;
        }
        if (isMarked(own, self)) {
            fail(world, rank);
        }
    }

    private static void arrive(World world, int rank) {
        Rank self = world.ranks[rank];
        if (!self.roundUnfinished) {
            self.roundUnfinished = true;
            world.blockOf(rank).round++;
            world.blockOf(rank).endsFree = self.call == Call.END_OF_FREE;
        }
        self.step = Step.END_WAIT;
    }

    private static boolean hasArrived(Block peer, Block own) {
        return peer.generation == own.generation && peer.round >= own.round;
    }

    private static boolean haveAllArrived(World world, int rank) {
        for (Block block : world.fileOf(rank).blocks) {
            if (!hasArrived(block, world.blockOf(rank))) {
                return false;
            }
        }
        return true;
    }

    private boolean waitsInVain(World world, int rank) {
        Block[] blocks = world.fileOf(rank).blocks;
        for (int peer = 0; peer < blocks.length; peer++) {
            boolean neverComes = !fate(world, rank, peer).mayCall() || isMarked(blocks[peer], world.ranks[rank]);
            if (neverComes && !hasArrived(blocks[peer], blocks[rank])) {
                return true;
            }
        }
        return false;
    }

    /** As {@code WindowScope.fate}. */
    private Fate fate(World world, int asker, int peer) {
        int incarnation = world.ranks[peer].onRoster;
        Fate fate = rules.contains(Rule.CLOSE_ENDS_WAITS)
                ? world.inWindow(world.fileOf(asker), peer, incarnation)
                : world.inJob(peer, incarnation);
        boolean repairing = world.ranks[peer].ticket > world.ranks[asker].generation;
        return fate.mayCall() && repairing && rules.contains(Rule.TICKET_ENDS_WAITS) ? Fate.REPAIRING : fate;
    }

    private void endWait(World world, int rank) {
        if (haveAllArrived(world, rank)) {
            world.ranks[rank].roundUnfinished = false;
            passRound(world, rank);
        } else {
            world.ranks[rank].step = Step.MARK_FAILURE;
        }
    }

    /** A fence may meet the first round of a free. That is the program's error, and the free reports it. */
    private void passRound(World world, int rank) {
        Rank self = world.ranks[rank];
        if (self.call == Call.FREE) {
            self.step = Step.CHECK_ALL_FREE;
        } else if (self.call == Call.END_OF_FREE) {
            returnFromFree(world, rank);
        } else {
            for (Block block : world.fileOf(rank).blocks) {
                boolean meetsEndOfFree = block.endsFree && block.round == world.blockOf(rank).round;
                if (self.late || meetsEndOfFree || block.generation != self.generation) {
                    world.violation = WRONG_ROUND;
                }
            }
            finish(self);
        }
    }

    private void markFailure(World world, int rank) {
        Rank self = world.ranks[rank];
        Block own = world.blockOf(rank);
        own.failureMark = rules.contains(Rule.FAILURE_MARKS);
        own.brokenOff |= self.roundUnfinished;
        if (self.call == Call.CLOSE) {
            self.step = Step.END_OPENING;
        } else {
            fail(world, rank);
        }
    }

    /** A free that fails still closes. */
    private void fail(World world, int rank) {
        if (world.ranks[rank].call == Call.FENCE) {
            finish(world.ranks[rank]);
        } else {
            close(world, rank);
        }
    }

    // Freeing: WindowEngine.removeFile.

    private static boolean areAllFreeing(World world, int rank) {
        for (Block block : world.fileOf(rank).blocks) {
            if (block.generation != world.blockOf(rank).generation || block.freeRound != world.blockOf(rank).round) {
                return false;
            }
        }
        return true;
    }

    private void checkAllFree(World world, int rank) {
        if (!areAllFreeing(world, rank)) {
            close(world, rank);
        } else if (rank == 0) {
            world.ranks[rank].step = Step.LOCK_TO_FREE;
        } else {
            beginSecondRound(world, rank);
        }
    }

    private void lockToFree(World world, int rank) {
        if (rules.contains(Rule.RECHECK_IN_FREE) && !areAllFreeing(world, rank)) {
            close(world, rank);
        } else {
            world.lockHolder = rank;
            world.ranks[rank].step = Step.REMOVE_NAME;
        }
    }

    private void beginSecondRound(World world, int rank) {
        if (rules.contains(Rule.SECOND_ROUND_OF_FREE)) {
            go(world.ranks[rank], Call.END_OF_FREE, Step.ARRIVE);
        } else {
            returnFromFree(world, rank);
        }
    }

    private void returnFromFree(World world, int rank) {
        if (world.find() == world.ranks[rank].window) {
            world.violation = NAME_OUTLIVES_FREE;
        }
        close(world, rank);
    }

    // Closing and removing: WindowEngine.afterCutOff, NamedWindows.remove and Sweeper.

    private void close(World world, int rank) {
        Rank self = world.ranks[rank];
        Block own = world.blockOf(rank);
        boolean betweenRounds = own.freeRound != 0 && own.freeRound == own.round;
        boolean marks = self.roundUnfinished || (betweenRounds && rules.contains(Rule.MARK_BETWEEN_ROUNDS_OF_FREE));
        self.late = false;
        go(self, Call.CLOSE, marks ? Step.MARK_FAILURE : Step.END_OPENING);
    }

    private static void endOpening(World world, int rank) {
        world.blockOf(rank).closed = true;
        if (world.fileOf(rank).allocated) {
            world.ranks[rank].step = Step.CHECK_HOLDERS;
        } else {
            unmapAndFinish(world.ranks[rank]);
        }
    }

    private static void checkHolders(World world, int rank) {
        if (world.isHeld(world.fileOf(rank))) {
            unmapAndFinish(world.ranks[rank]);
        } else {
            world.ranks[rank].step = Step.LOCK_TO_TIDY;
        }
    }

    private void lockToTidy(World world, int rank) {
        if (rules.contains(Rule.RECHECK_IN_CLOSE) && world.isHeld(world.fileOf(rank))) {
            unmapAndFinish(world.ranks[rank]);
        } else {
            world.lockHolder = rank;
            world.ranks[rank].step = Step.REMOVE_NAME;
        }
    }

    private static void removeName(World world, int window, boolean byFree) {
        world.files.get(window).inNameTable = false;
        for (Rank rank : world.ranks) {
            if (!byFree && rank.window == window && holdsWindow(rank)) {
                world.violation = REMOVED_WHILE_HELD;
            }
        }
    }

    private void deleteFile(World world, int rank) {
        Rank self = world.ranks[rank];
        world.delete(self.window);
        if (self.call == Call.OPEN) {
            self.window = NONE;
            self.step = Step.CREATE_FILE;
            return;
        }
        world.lockHolder = NONE;
        if (self.call == Call.FREE) {
            beginSecondRound(world, rank);
        } else {
            unmapAndFinish(self);
        }
    }

    /** Without an allocated window a sweep has nothing to look at, so it is left out. */
    private void requestSweep(World world) {
        world.sweepDue |= rules.contains(Rule.SWEEP) && world.hasAllocatedFile();
    }

    /** A sweep that finds a holder changes nothing else, so its time under the lock is one step. */
    private static void beginSweep(World world, int rank) {
        world.sweepDue = false;
        if (!world.isHeld(world.files.getFirst())) {
            world.lockHolder = rank;
            world.sweepStep = Step.REMOVE_NAME;
        }
    }

    private static void continueSweep(World world) {
        if (world.sweepStep == Step.REMOVE_NAME) {
            removeName(world, 0, false);
            world.sweepStep = Step.DELETE_FILE;
        } else {
            world.delete(0);
            world.sweepStep = Step.IDLE;
            world.lockHolder = NONE;
        }
    }

    // Going and coming back: Job.leave, Lifeline, Admission and Repair.

    /** A rank that leaves writes nothing in its windows. It asks for a sweep, and then one store ends its openings. */
    private void leave(World world, int rank) {
        Rank self = world.ranks[rank];
        world.departures++;
        if (self.window != NONE && world.fileOf(rank).allocated) {
            requestSweep(world);
        }
        unmapAndFinish(self);
        go(self, Call.LEAVE, Step.SHOW_LEFT);
    }

    private void endProcess(World world, int rank, Fate fate) {
        Rank self = world.ranks[rank];
        self.fate = fate;
        self.generation = 0;
        unmapAndFinish(self);
        if (world.lockHolder == rank) {
            world.lockHolder = NONE;
            world.sweepStep = Step.IDLE;
        }
        if (fate.isDeath() || rules.contains(Rule.SWEEP_AFTER_LEAVING)) {
            requestSweep(world);
        }
    }

    private static void restart(World world, int rank) {
        Rank self = world.ranks[rank];
        self.fate = Fate.ALIVE;
        self.incarnation++;
        self.generation = world.decidedRepair;
    }

    private static void takeTicket(World world, int rank) {
        Rank self = world.ranks[rank];
        self.ticket = world.decidedRepair + 1;
        self.ticketHolder = self.incarnation;
        go(self, Call.RESTORE, Step.DECIDE);
    }

    private static boolean haveAllTickets(World world, int rank) {
        for (int peer = 0; peer < world.ranks.length; peer++) {
            Rank other = world.ranks[peer];
            if (other.ticket != world.ranks[rank].ticket || world.inJob(peer, other.ticketHolder) != Fate.ALIVE) {
                return false;
            }
        }
        return true;
    }

    private static void applyRepair(World world, int rank) {
        Rank self = world.ranks[rank];
        for (Rank other : world.ranks) {
            if (other.ticket == self.ticket) {
                other.onRoster = other.ticketHolder;
            }
        }
        self.generation = self.ticket;
        if (self.window != NONE) {
            catchUp(world, rank);
        }
        finish(self);
    }
}
