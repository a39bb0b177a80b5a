package dev.oriel.internal.window;

import dev.oriel.ErrorClass;
import dev.oriel.Flavor;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.internal.alloc.Heap;
import dev.oriel.internal.collective.Repair;
import dev.oriel.internal.job.Fate;
import dev.oriel.internal.job.Job;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.job.Opening;
import dev.oriel.internal.kernel.Accumulator;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.memory.Mapping;
import dev.oriel.internal.memory.Shareable;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.sync.AtomicGate;
import dev.oriel.internal.sync.LockLayout;
import dev.oriel.internal.sync.ThreadLocks;
import dev.oriel.internal.sync.WindowOpeners;
import dev.oriel.internal.sync.WindowScope;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.trace.Trace;
import dev.oriel.internal.trace.TraceEvent;
import dev.oriel.internal.wait.WaitKind;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A window as one rank has it open: it puts the pieces together, and tells the peers when they are taken down. The
 * pieces use raw addresses, so each call into them is made inside a guard of the {@link #lifetime}.
 */
public final class WindowEngine implements Shareable, Repair.Restartable {
    /** Who can reach a window besides the ranks that created it, and how they use it. */
    enum Kind {
        /** Nobody. */
        ANONYMOUS,
        /** Any rank, by its name. */
        REOPENABLE,
        /** Nobody, and its signals are one collective exchange, as a halo's are. */
        EXCHANGE
    }

    private final Membership members;
    private final Lifetime lifetime;
    private final WindowMemory memory;
    private final WindowSpec spec;
    private final WindowScope scope;
    private final @Nullable Regions regions;
    private final Addressing addressing;
    private final ActiveTarget active;
    private final PassiveTarget passive;
    private final Transfers transfers;
    private final Atomics atomics;
    private final Signalling signalling;
    private final WindowTrace trace;
    private final ThreadLocks threadLocks;

    /** Whether a free was interrupted in its second round. */
    private boolean freeing;

    // Used while it closes.
    private @Nullable Mapping closersControl;

    WindowEngine(Membership members, Lifetime lifetime, WindowMemory memory, WindowSpec wanted, Kind kind, Heap heap) {
        this.members = members;
        this.lifetime = lifetime;
        this.memory = memory;
        spec = memory.prepare(wanted);
        scope = new WindowScope(
                members,
                lifetime,
                memory.control(),
                memory.header().id(),
                kind == Kind.REOPENABLE,
                memory.header().derived());
        trace = new WindowTrace(members, scope.id());
        regions = memory.header().flavor() == Flavor.DYNAMIC ? new Regions(scope, memory, heap, trace) : null;
        addressing = new Addressing(scope, regions);
        Epochs epochs = new Epochs(memory.parts());
        EpochAccess access = new EpochAccess(addressing, epochs, trace);
        Accumulator accumulator = new Accumulator(new AtomicGate(scope));
        threadLocks = new ThreadLocks(scope);
        active = new ActiveTarget(scope, epochs, memory, trace);
        passive = new PassiveTarget(scope, epochs, memory, trace);
        transfers = new Transfers(access, epochs, memory);
        atomics = new Atomics(addressing, access, epochs, memory.parts(), accumulator, trace);
        signalling = new Signalling(scope, kind == Kind.EXCHANGE, addressing, memory, accumulator, trace);
    }

    /** Begins this rank's opening. */
    WindowEngine open() {
        lifetime.setOwner(this);
        restart(members); // after that, so that a repair on another thread either finds this window or is seen here
        scope.begin();
        if (Trace.ON) {
            trace.opened(memory.header());
        }
        return this;
    }

    @Override
    public Lifetime lifetime() {
        return lifetime;
    }

    @Override
    public long fileId() {
        return memory.header().id();
    }

    @Override
    public long offsetInFile(MemorySegment view) {
        return memory.offsetInFile(view);
    }

    @Override
    public long addressOf(long offsetInFile) {
        return memory.addressOf(offsetInFile);
    }

    public WindowMemory memory() {
        return memory;
    }

    /** Returns the options in effect. */
    public WindowSpec spec() {
        return spec;
    }

    public Job job() {
        return members.job();
    }

    public WindowScope scope() {
        return scope;
    }

    public Transfers transfers() {
        return transfers;
    }

    public Atomics atomics() {
        return atomics;
    }

    public Signalling signalling() {
        return signalling;
    }

    /** Returns where the operations find a rank's part. */
    public long address(int rank) {
        return Part.of(memory.parts(), rank).address;
    }

    /** Backs the pages of a range of any rank's part of an exchange with memory, or throws {@code NO_MEM}. */
    public void reserve(int rank, long disp, long bytes) {
        long offset = memory.header().parts().get(rank).offset() + disp;
        long start = offset & -Memory.PAGE_BYTES;
        try (SharedFile file = SharedFile.open(memory.path())) {
            file.reserve(start, Memory.alignUp(offset + bytes, Memory.PAGE_BYTES) - start);
        }
    }

    public ActiveTarget active() {
        return active;
    }

    public PassiveTarget passive() {
        return passive;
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
        if (Trace.ON) {
            trace.handedOut();
        }
        return memory.allParts();
    }

    @Override
    public synchronized void restart(Membership repaired) {
        Guard guard = members.equals(repaired) ? lifetime.tryEnter() : null;
        if (guard != null) {
            active.catchUp();
            guard.release();
        }
    }

    /** Waits for all ranks, removes the file and closes. A rank's failure still closes; an interrupt does not. */
    public void free() {
        Guard guard = lifetime.enter();
        boolean closes = false;
        try {
            if (!freeing) {
                active.checkCanMeet("free");
            }
            closes = true; // also if the file cannot be deleted: peers wait for this rank until then
            if (!freeing) {
                active.meetToFree();
                removeFile();
            }
            if (scope.isReopenable()) { // no rank may return, and open the name anew, before it is gone
                freeing = true;
                active.pass(WaitKind.FREE);
            }
            lifetime.checkOpen();
        } catch (RuntimeException e) {
            closes &= !active.isInFence() || e instanceof RankFailedException;
            throw e instanceof RmaException error ? lifetime.explain(error) : e;
        } finally {
            guard.release();
            if (closes) {
                lifetime.close();
            }
        }
    }

    /** A name must be removed exactly once, and not after a rank has reopened the window. */
    private void removeFile() {
        active.checkAllFree();
        if (!scope.isReopenable()) {
            SharedFile.delete(memory.path());
        } else if (members.rank() == 0) {
            members.job().tidyOrThrow(() -> {
                active.checkAllFree();
                NamedWindows.remove(members.job(), memory.header(), memory.path());
            });
        }
    }

    /**
     * A thread that is taking a lock or leaving a gate ends with a plain store, which would undo a peer's takeover. So
     * the control words are blanked like the rest, and the peers are told through a mapping that no other thread knows.
     * A rank that is leaving the job needs none: the job tells them.
     */
    @Override
    public void beforeCutOff() {
        scope.waiters().alert(scope);
        if (!memory.header().isAllocated() && isLeavingJob()) { // each access to memory exposed in place looks here
            scope.end(scope.openers(), Opening.CLOSING);
        }
        try {
            PublicCopy copy = memory.publicCopy();
            if (copy != null) {
                copy.detach();
            }
            if (Trace.ON) {
                trace.mark(TraceEvent.CLOSE);
            }
        } finally {
            if (closersControl == null && !isLeavingJob()) {
                closersControl = memory.duplicateControl();
                if (closersControl == null) { // the peers must be told all the same
                    endOpening(scope.openers(), Opening.CLOSED);
                }
            }
        }
    }

    @Override
    public void whileLingering() {
        if (closersControl != null) {
            scope.end(openersIn(closersControl), Opening.CLOSING);
        }
    }

    @Override
    public void afterCutOff() {
        Mapping control = closersControl;
        if (control != null) {
            endOpening(openersIn(control), threadLocks.hasReaders() ? Opening.CLOSED : Opening.CLOSED_WITHOUT_READERS);
        }
        memory.releasePin();
        if (regions != null) {
            regions.releasePins();
        }
        closersControl = null;
        try (control) {
            if (memory.header().flavor() == Flavor.NAMED) {
                return; // it lasts until it is freed
            } else if (control == null || isLeavingJob()) {
                members.job().requestSweep();
            } else {
                removeIfLast(openersIn(control));
            }
        }
    }

    private boolean isLeavingJob() {
        return members.job().lifetime().isClosed();
    }

    private WindowOpeners openersIn(Mapping control) {
        return memory.header().openers(members.job().liveness(), control);
    }

    private void endOpening(WindowOpeners openers, long state) {
        active.failOpenEpochs(openers);
        scope.end(openers, state);
    }

    private void removeIfLast(WindowOpeners openers) {
        if (openers.isHeld() || !openers.haveAllOpened()) {
            return;
        }
        if (scope.isReopenable()) {
            members.job().tidy(() -> {
                if (!openers.isHeld()) {
                    NamedWindows.remove(members.job(), memory.header(), memory.path());
                }
            });
        } else {
            SharedFile.delete(memory.path());
        }
        for (int rank = 0; regions != null && rank < openers.size(); rank++) {
            if (openers.ofOpening(rank) != Fate.CLOSED) {
                members.job().requestSweep(); // this window may have been all that kept a dead rank's memory
            }
        }
    }
}
