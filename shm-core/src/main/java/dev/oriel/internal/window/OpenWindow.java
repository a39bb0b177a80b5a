package dev.oriel.internal.window;

import dev.oriel.ErrorClass;
import dev.oriel.Flavor;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.internal.alloc.Heap;
import dev.oriel.internal.collective.Repair;
import dev.oriel.internal.job.Job;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.job.SharedFile;
import dev.oriel.internal.job.WaitKind;
import dev.oriel.internal.spi.Trace;
import dev.oriel.internal.spi.TraceEvent;
import dev.oriel.internal.sync.Attendance;
import dev.oriel.internal.sync.LockLayout;
import dev.oriel.internal.sync.Locks;
import dev.oriel.internal.sync.ThreadLocks;
import dev.oriel.internal.sys.Descriptor;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.sys.Pages;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A window as one rank has it open: it puts the pieces together, and takes them down in a safe order. */
public final class OpenWindow implements Job.Resource, Repair.Restartable {
    private static volatile @Nullable Function<Object, OpenWindow> finder;

    private final Membership members;
    private final WindowMemory memory;
    private final WindowSpec spec;
    private final Attendance attendance;
    private final @Nullable Regions regions;
    private final Addressing addressing;
    private final ActiveTarget active;
    private final PassiveTarget passive;
    private final Operations operations;
    private final WindowTrace trace;
    private final ThreadLocks threadLocks;
    private boolean closed;

    OpenWindow(Membership members, WindowMemory memory, WindowSpec wanted, Heap heap) {
        this.members = members;
        this.memory = memory;
        spec = memory.prepare(wanted);
        attendance = new Attendance(members, memory.control(), memory.header().id());
        trace = new WindowTrace(members, attendance.id());
        regions = memory.header().flavor() == Flavor.DYNAMIC ? new Regions(attendance, memory, heap, trace) : null;
        addressing = new Addressing(attendance, regions);
        Epochs epochs = new Epochs(memory.parts());
        Locks locks = new Locks(attendance);
        threadLocks = new ThreadLocks(attendance, locks);
        active = new ActiveTarget(attendance, epochs, memory.publicCopy(), trace);
        passive = new PassiveTarget(attendance, epochs, locks, memory.publicCopy(), trace);
        operations = new Operations(attendance, addressing, epochs, trace);
        members.retain();
        if (Trace.ON) {
            trace.opened(memory.header());
        }
    }

    /** Called by the API's window class, which this layer does not know, so that sibling modules can get past it. */
    public static void findBy(Function<Object, OpenWindow> function) {
        finder = function;
    }

    /** Returns the engine of a {@code dev.oriel.Window}. */
    public static OpenWindow behind(Object window) {
        return Objects.requireNonNull(finder).apply(window);
    }

    public WindowMemory memory() {
        return memory;
    }

    /** Returns the options in effect. */
    public WindowSpec spec() {
        return spec;
    }

    public Attendance attendance() {
        return attendance;
    }

    public ActiveTarget active() {
        return active;
    }

    public PassiveTarget passive() {
        return passive;
    }

    public Operations operations() {
        return operations;
    }

    public WindowTrace trace() {
        return trace;
    }

    public ThreadLocks threadLocks() {
        return threadLocks;
    }

    /** Returns the address of a user's lock. It is looked up once, so the memory must last as long as the window. */
    public long lockAddress(int target, long disp) {
        Part part = Part.of(memory.parts(), target);
        Flavor flavor = memory.header().flavor();
        if (flavor == Flavor.CREATE || flavor == Flavor.DYNAMIC) {
            throw new RmaException(
                    ErrorClass.RMA_FLAVOR, "A shared lock needs an allocated or a named window, and this is " + flavor);
        }
        return addressing.locateAligned(part, disp, LockLayout.length(members.size()));
    }

    public Regions regions() {
        attendance.checkOpen();
        if (regions == null) {
            throw new RmaException(ErrorClass.RMA_FLAVOR, "Only a dynamic window can attach and detach memory");
        }
        return regions;
    }

    public long bytes(int rank) {
        return Part.of(memory.parts(), rank).bytes;
    }

    public int dispUnit(int rank) {
        return (int) Part.of(memory.parts(), rank).dispUnit;
    }

    public MemorySegment segment(int rank) {
        if (Trace.ON) {
            trace.handedOut();
        }
        return memory.segment(Part.of(memory.parts(), rank));
    }

    /** Returns the first part that is not empty and can be reached directly, if any. */
    public int firstSharedRank() {
        for (int rank = 0; rank < members.size(); rank++) {
            if (memory.segment(Part.of(memory.parts(), rank)).byteSize() > 0) {
                return rank;
            }
        }
        return 0;
    }

    public MemorySegment allParts() {
        attendance.checkOpen();
        if (Trace.ON) {
            trace.handedOut();
        }
        return memory.allParts();
    }

    @Override
    public synchronized void restart(Membership repaired) {
        if (!closed && members.equals(repaired)) {
            active.restart();
        }
    }

    /** Waits for all ranks, removes the file and closes. A rank's failure still closes. */
    public void free() {
        active.checkCanMeet("free");
        int fencing;
        try {
            fencing = active.meetToFree();
        } catch (RankFailedException e) {
            close();
            throw e;
        }
        try {
            if (fencing >= 0) {
                throw new RmaException(ErrorClass.NOT_SAME, "This rank called free, but rank " + fencing + " fence");
            }
            if (memory.header().flavor() != Flavor.NAMED) {
                SharedFile.delete(memory.path());
            } else {
                // A name can be used again, so it goes exactly once, and before any rank can open it anew.
                if (members.rank() == 0) {
                    SharedFile.delete(memory.path());
                }
                active.meetAgain(WaitKind.FREE);
            }
        } finally {
            close(); // also if the file cannot be deleted: peers wait for this rank until then
        }
    }

    /** Peers learn of the close only when no thread here can write any more, since they may then recover its locks. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        attendance.markClosed();
        Part.closeAll(memory.parts());
        if (Trace.ON) {
            trace.mark(TraceEvent.CLOSE);
        }
        try {
            PublicCopy copy = memory.publicCopy();
            if (copy != null) {
                copy.close();
            }
        } finally {
            leave();
        }
    }

    private void leave() {
        memory.closeData();
        if (regions != null) {
            regions.closeViews();
        }
        boolean last = endTenure();
        if (regions != null) {
            regions.releasePins();
        }
        memory.close();
        members.job().disown(this);
        members.release();
        if (last) {
            SharedFile.delete(memory.path());
        }
    }

    /**
     * Returns whether this rank was the last to use a file that nobody can open again.
     *
     * <p>A thread that is taking a lock or leaving a gate ends with a plain store, which would undo a peer's takeover.
     * So the control words are blanked first, and the peers are told through a mapping that no other thread knows.
     */
    private boolean endTenure() {
        long controlOffset = WindowLayout.controlOffset(members.size());
        long length = WindowLayout.controlEnd(members.size());
        long twin = mapAgain(length);
        if (twin < 0) {
            return endTenure(attendance);
        }
        try {
            Pages.blank(memory.control() - controlOffset, length);
            return endTenure(attendance.at(twin + controlOffset));
        } finally {
            Pages.unmap(twin, length);
        }
    }

    private boolean endTenure(Attendance tenure) {
        tenure.leave();
        return memory.header().flavor() != Flavor.NAMED && tenure.isDeserted();
    }

    /** Returns a negative number if it cannot. After a free the file is gone, but then no peer takes anything over. */
    private long mapAgain(long length) {
        try (Descriptor file = Descriptor.openIfPresent(memory.path(), Descriptor.Mode.WRITE)) {
            long twin = file == null || file.size() < length ? -1 : Pages.map(length, file);
            if (twin >= 0 && Memory.getLong(twin + WindowLayout.ID_OFFSET) != attendance.id()) {
                Pages.unmap(twin, length); // the name has been used again
                return -1;
            }
            return twin;
        } catch (RmaException _) {
            return -1; // out of descriptors, and the peers must be told all the same
        }
    }
}
