package dev.oriel.model;

import dev.oriel.internal.job.Fate;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One state of a job: its shared words, its files, and where each rank is in its call. A <i>ghost</i> field records
 * history for the checks, and the protocol never reads it.
 */
final class World {
    static final int NONE = -1;

    /** The call that a rank is in. */
    enum Call {
        NO_CALL,
        OPEN,
        FENCE,
        FREE,
        /** The second round of a free, in which the ranks wait for the name to go. */
        END_OF_FREE,
        CLOSE,
        LEAVE,
        RESTORE
    }

    /** What a thread does next. Each step is atomic, and a kill can come between any two. */
    enum Step {
        IDLE,
        CREATE_FILE,
        ADD_NAME_AND_CATCH_UP,
        BEGIN_OPENING,
        ARRIVE,
        END_WAIT,
        MARK_FAILURE,
        CHECK_ALL_FREE,
        LOCK_TO_FREE,
        END_OPENING,
        CHECK_HOLDERS,
        LOCK_TO_TIDY,
        REMOVE_NAME,
        DELETE_FILE,
        SHOW_LEFT,
        DECIDE,
        APPLY
    }

    /** A rank's words in the job file, and the private state of its latest process. */
    static final class Rank {
        Fate fate = Fate.ALIVE;
        int incarnation = 1;
        int onRoster = 1;
        int ticket;
        int ticketHolder;

        int generation;
        Call call = Call.NO_CALL;
        Step step = Step.IDLE;
        /** The index of the file that it has mapped. */
        int window = NONE;

        boolean roundUnfinished;
        /** Ghost: its call began after a round of this generation had failed or been cut short. */
        boolean late;

        Rank copy() {
            Rank copy = new Rank();
            copy.fate = fate;
            copy.incarnation = incarnation;
            copy.onRoster = onRoster;
            copy.ticket = ticket;
            copy.ticketHolder = ticketHolder;
            copy.generation = generation;
            copy.call = call;
            copy.step = step;
            copy.window = window;
            copy.roundUnfinished = roundUnfinished;
            copy.late = late;
            return copy;
        }

        private void describe(Key key) {
            key.add(fate).add(incarnation).add(onRoster).add(ticket).add(ticketHolder);
            key.add(generation)
                    .add(call)
                    .add(step)
                    .add(window)
                    .add(roundUnfinished)
                    .add(late);
        }
    }

    /** A rank's control words in a window. They outlast its openings and its processes. */
    static final class Block {
        /** The incarnation in the opening word, or 0. */
        int opener;

        boolean closed;
        int generation;
        int round;
        /** The round that is the first of a free, or 0. */
        int freeRound;

        boolean failureMark;
        /** Ghost: a call that had arrived in a round has failed or been cut short. */
        boolean brokenOff;
        /** Ghost: the last arrival was for the second round of a free. */
        boolean endsFree;

        Block copy() {
            Block copy = new Block();
            copy.opener = opener;
            copy.closed = closed;
            copy.generation = generation;
            copy.round = round;
            copy.freeRound = freeRound;
            copy.failureMark = failureMark;
            copy.brokenOff = brokenOff;
            copy.endsFree = endsFree;
            return copy;
        }

        private void describe(Key key) {
            key.add(opener).add(closed).add(generation).add(round).add(freeRound);
            key.add(failureMark).add(brokenOff).add(endsFree);
        }
    }

    /** A window that has, or has had, the one name of the model. */
    static final class WindowFile {
        /** Whether it was allocated collectively, and so goes with its last holder. */
        final boolean allocated;

        final Block[] blocks;
        boolean inNameTable;
        boolean inDirectory = true;

        WindowFile(boolean allocated, int size) {
            this.allocated = allocated;
            blocks = new Block[size];
            for (int rank = 0; rank < size; rank++) {
                blocks[rank] = new Block();
            }
        }

        private WindowFile(WindowFile original) {
            allocated = original.allocated;
            inNameTable = original.inNameTable;
            inDirectory = original.inDirectory;
            blocks = new Block[original.blocks.length];
            for (int rank = 0; rank < blocks.length; rank++) {
                blocks[rank] = original.blocks[rank].copy();
            }
        }

        private void describe(Key key) {
            key.add(allocated).add(inNameTable).add(inDirectory);
            for (Block block : blocks) {
                block.describe(key);
            }
        }
    }

    /** Writes small values as one Latin-1 character each, which a string stores in one byte. */
    private static final class Key {
        private final byte[] bytes = new byte[160];
        private int length;

        Key add(int value) {
            bytes[length++] = (byte) value;
            return this;
        }

        Key add(boolean value) {
            return add(value ? 1 : 0);
        }

        @SuppressWarnings("EnumOrdinal") // never stored beyond one run
        Key add(Enum<?> value) {
            return add(value.ordinal());
        }
    }

    final Rank[] ranks;
    /** Oldest first, so an allocated window has index 0. */
    final List<WindowFile> files = new ArrayList<>(2);

    int decidedRepair;
    /** The rank whose process has the directory lock. */
    int lockHolder = NONE;
    /** Unless this is idle, it is the holder's lifeline thread that has the lock. */
    Step sweepStep = Step.IDLE;

    boolean sweepDue;
    int departures;
    int reopenings;
    /** Ghost: what the last move did wrong. */
    @Nullable
    String violation;

    World(int size) {
        ranks = new Rank[size];
        for (int rank = 0; rank < size; rank++) {
            ranks[rank] = new Rank();
        }
    }

    World(World original) {
        ranks = new Rank[original.ranks.length];
        for (int rank = 0; rank < ranks.length; rank++) {
            ranks[rank] = original.ranks[rank].copy();
        }
        for (WindowFile file : original.files) {
            files.add(new WindowFile(file));
        }
        decidedRepair = original.decidedRepair;
        lockHolder = original.lockHolder;
        sweepStep = original.sweepStep;
        sweepDue = original.sweepDue;
        departures = original.departures;
        reopenings = original.reopenings;
    }

    /** Leaves out the words of files that nobody can reach any more, since they would only tell equal states apart. */
    String key() {
        Key key = new Key();
        key.add(decidedRepair).add(lockHolder).add(sweepStep).add(sweepDue);
        key.add(departures).add(reopenings).add(violation != null);
        for (Rank rank : ranks) {
            rank.describe(key);
        }
        for (int window = 0; window < files.size(); window++) {
            if (files.get(window).inDirectory || isMapped(window)) {
                files.get(window).describe(key);
            } else {
                key.add(NONE);
            }
        }
        return new String(key.bytes, 0, key.length, StandardCharsets.ISO_8859_1);
    }

    private boolean isMapped(int window) {
        for (Rank rank : ranks) {
            if (rank.window == window) {
                return true;
            }
        }
        return false;
    }

    WindowFile fileOf(int rank) {
        return files.get(ranks[rank].window);
    }

    Block blockOf(int rank) {
        return fileOf(rank).blocks[rank];
    }

    /** As {@code NamedWindows.find}: a window that was made by opening it is found by its file's name. */
    int find() {
        int found = NONE;
        for (int window = 0; window < files.size(); window++) {
            WindowFile file = files.get(window);
            if (file.allocated ? file.inNameTable : file.inDirectory) {
                found = window;
            }
        }
        return found;
    }

    void delete(int window) {
        files.get(window).inDirectory = false;
        sweepDue &= hasAllocatedFile(); // it would find nothing
    }

    boolean hasAllocatedFile() {
        return !files.isEmpty() && files.getFirst().allocated && files.getFirst().inDirectory;
    }

    /** As {@code Liveness.of}. */
    Fate inJob(int rank, int incarnation) {
        if (incarnation == 0) {
            return Fate.ABSENT;
        }
        return incarnation == ranks[rank].incarnation ? ranks[rank].fate : Fate.RESTARTED;
    }

    /** As {@code Liveness.inWindow}. */
    Fate inWindow(WindowFile file, int rank, int incarnation) {
        Block block = file.blocks[rank];
        return block.opener == incarnation && block.closed ? Fate.CLOSED : inJob(rank, incarnation);
    }

    /** As {@code WindowOpeners.isHeld}. */
    boolean isHeld(WindowFile file) {
        for (int rank = 0; rank < ranks.length; rank++) {
            if (inWindow(file, rank, file.blocks[rank].opener).mayWrite()) {
                return true;
            }
        }
        return false;
    }
}
