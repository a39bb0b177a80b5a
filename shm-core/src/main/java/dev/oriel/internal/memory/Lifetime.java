package dev.oriel.internal.memory;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.sys.Pages;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Holds the open or closed state of anything whose shared memory one thread may close while others use it: a job, a
 * communicator, a window, a channel or an allocator's pool. Lifetimes form a tree, and closing one closes all below it.
 *
 * <p>Users get segments of a shared arena, which the JVM checks. Oriel's own code uses raw addresses, which cost less
 * but would crash on an unmapped page. So every call runs inside a guard:
 *
 * {@snippet :
 * try (Guard _ = lifetime.enter()) {   // throws if it is closed
 *     return Memory.getLong(address);
 * }                                    // throws if it was closed meanwhile
 * }
 *
 * and closing takes these steps, each for the whole tree before the next:
 *
 * <pre>
 * OPEN --&gt; REFUSING --&gt; PREPARED --&gt; CUT_OFF --&gt; ENDED --(no call holds the guard)--&gt; unmapped
 *          calls        the owner     segments    the owner
 *          throw        has had a     throw, and  tells the
 *                       last look     pages are   peers
 *                                     blank
 * </pre>
 *
 * <ul>
 *   <li>A call that is under way goes on over blank pages: private zeros that no other process sees. It can only have
 *       met them if the flag was set first, so its guard throws in place of a made-up result.
 *   <li>Peers hear of the close only when nothing here can write any more, since they may then take over its locks.
 *   <li>The addresses are not used again until the collector finds the guard unreachable. A late store therefore never
 *       lands in anything else. A closed lifetime drops its guard, so keeping a closed window holds nothing.
 *   <li>The JVM refuses to close an arena while a native call or an I/O operation has one of its segments. The pages
 *       then stay, so that the operation sees its true data, and a thread finishes the close when it has returned.
 * </ul>
 *
 * <p>Counting the calls in progress would be simpler, but would add two atomic instructions to every call. The guard
 * costs only two loads.
 */
public final class Lifetime {
    /** What has to be done as a lifetime closes. Each method is called once, or again after an {@code Error}. */
    public interface Owner {
        /** Calls are refused, and the memory is still mapped. */
        default void beforeCutOff() {}

        /** I/O holds a segment, so the rest of the close is left to another thread. */
        default void whileLingering() {}

        /** No thread of this process can write through this lifetime, or any that closes with it. */
        default void afterCutOff() {}
    }

    /** Keeps the addresses of a lifetime, and of those above it, mapped for as long as it is reachable. */
    public static final class Guard implements AutoCloseable {
        private final Lifetime lifetime;

        @SuppressWarnings("UnusedVariable") // only to be reachable
        private final @Nullable Guard parent;

        @SuppressWarnings("UnusedVariable") // likewise
        private @Nullable Object unmapper;

        private volatile boolean closed;

        /** The same flag outside the heap, for {@link #closeAfterStore}. */
        private final MemorySegment rawFlag = Arena.ofAuto().allocate(Integer.BYTES, Integer.BYTES);

        private final long rawFlagAddress = rawFlag.address();

        private Guard(Lifetime lifetime, @Nullable Guard parent) {
            this.lifetime = lifetime;
            this.parent = parent;
        }

        private void markClosed() {
            closed = true;
            Memory.getAndSetInt(rawFlag.address(), 1);
        }

        /**
         * As {@link #close}, for a call that is one plain store and began with {@link Lifetime#enterToStore}. The JIT
         * cannot tell one raw address from another, so it keeps this load after that store without a fence. With no
         * fence in a loop of puts, it can lift all the other checks out of the loop.
         */
        public void closeAfterStore() {
            if (Memory.getInt(rawFlagAddress) != 0) {
                throw lifetime.closedError();
            }
            release();
        }

        /** Ends a call whose outcome stands even if the lifetime has closed. */
        @SuppressWarnings("ReachabilityFenceUsage") // callers have it in a finally block
        public void release() {
            Reference.reachabilityFence(this);
        }

        /** Ends a call, and throws if it may have met blank pages. */
        @Override
        public void close() {
            VarHandle.acquireFence(); // keeps the call's accesses ahead of the look at the flag
            if (closed) {
                throw lifetime.closedError();
            }
            release();
        }
    }

    private enum Stage {
        OPEN,
        REFUSING,
        PREPARED,
        CUT_OFF,
        ENDED
    }

    private static final VarHandle GUARD = findGuardField();
    private static final Owner NOBODY = new Owner() {};
    private static final long RETRY_NANOS = 2_000_000;

    /** Closes that wait for a thread. They are linked through their own fields, since the heap may be full. */
    private static @Nullable Lifetime firstDeferred;

    private @Nullable Lifetime nextDeferred;

    private final @Nullable Lifetime parent;
    private final ErrorClass errorClass;
    private final String noun;
    private volatile @Nullable Guard guard;
    /** The lifetimes of the whole tree that have open views, by the scope of those. */
    private final Map<MemorySegment.Scope, Lifetime> viewed;

    // Guarded by this, which is never held while an owner runs.
    private final Set<Lifetime> children = new LinkedHashSet<>();
    private final List<Mapping> mappings = new ArrayList<>();
    private @Nullable Arena arena;
    private volatile Owner owner = NOBODY;
    private volatile boolean closesWithLastChild;

    private final Object closing = new Object();

    // Guarded by closing.
    private Stage stage = Stage.OPEN;
    private @Nullable Guard lastGuard;
    private boolean deferred;
    private boolean lingers;

    private Lifetime(@Nullable Lifetime parent, @Nullable Guard parentGuard, ErrorClass errorClass, String noun) {
        this.parent = parent;
        this.errorClass = errorClass;
        this.noun = noun;
        viewed = parent == null ? new ConcurrentHashMap<>() : parent.viewed;
        guard = new Guard(this, parentGuard);
    }

    private static VarHandle findGuardField() {
        try {
            return MethodHandles.lookup().findVarHandle(Lifetime.class, "guard", Guard.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("guard is missing", e);
        }
    }

    /** Begins a lifetime that only its own close ends. Afterwards calls throw "The NOUN is closed". */
    public static Lifetime root(ErrorClass errorClass, String noun) {
        return new Lifetime(null, null, errorClass, noun);
    }

    /** Begins a lifetime that closes with this one at the latest. */
    public synchronized Lifetime child(ErrorClass childsErrorClass, String childsNoun) {
        Lifetime child = new Lifetime(this, enter(), childsErrorClass, childsNoun);
        children.add(child);
        return child;
    }

    /** As {@link #child(ErrorClass, String)}, and the child adopts a mapping. If this one is closed, so is that. */
    public synchronized Lifetime child(ErrorClass childsErrorClass, String childsNoun, Mapping mapping) {
        Lifetime child;
        try {
            child = child(childsErrorClass, childsNoun);
        } catch (RuntimeException | Error e) {
            mapping.close();
            throw e;
        }
        child.adopt(mapping);
        return child;
    }

    /** Has this lifetime close by itself when the last of its children has ended. */
    public Lifetime closingWithLastChild() {
        closesWithLastChild = true;
        return this;
    }

    public synchronized void setOwner(Owner newOwner) {
        checkOpen();
        owner = newOwner;
    }

    /** Takes over a mapping. Mappings are blanked newest first. If this lifetime is closed, so is the mapping. */
    public synchronized Mapping adopt(Mapping mapping) {
        if (isClosed()) {
            mapping.close();
            throw closedError();
        }
        mappings.add(mapping);
        return mapping;
    }

    /** Returns a segment for users. The arena is made on first use, since closing one stops every thread briefly. */
    @SuppressWarnings("MustBeClosedChecker")
    public synchronized MemorySegment view(long address, long bytes) {
        checkOpen();
        if (arena == null) {
            arena = Arena.ofShared();
            viewed.put(arena.scope(), this);
        }
        return Pages.view(address, bytes, arena);
    }

    /** Returns the owner of the lifetime in this tree of which a segment is a view, or a slice of one. */
    public @Nullable Owner ownerOfView(MemorySegment segment) {
        Lifetime lifetime = viewed.get(segment.scope());
        return lifetime == null ? null : lifetime.owner;
    }

    /** Returns the owners of a type among the open lifetimes below this one, oldest first. */
    public <T> List<T> ownersBelow(Class<T> type) {
        List<T> owners = new ArrayList<>();
        for (Lifetime child : childrenNow()) {
            if (!child.isClosed() && type.isInstance(child.owner)) {
                owners.add(type.cast(child.owner));
            }
            owners.addAll(child.ownersBelow(type));
        }
        return owners;
    }

    private synchronized List<Lifetime> childrenNow() {
        return List.copyOf(children);
    }

    /** Begins a call, or throws if the lifetime is closed. */
    public Guard enter() {
        Guard current = guard;
        if (current == null) {
            throw closedError();
        }
        return current;
    }

    /** As {@link #enter}, but it may miss a close by another thread. {@link Guard#closeAfterStore} does not. */
    public Guard enterToStore() {
        Guard current = (Guard) GUARD.get(this);
        if (current == null) {
            throw closedError();
        }
        return current;
    }

    /** Begins a call that ends with {@link Guard#release}, or returns null if the lifetime is closed. */
    public @Nullable Guard tryEnter() {
        return guard;
    }

    public boolean isClosed() {
        return guard == null;
    }

    public void checkOpen() {
        if (isClosed()) {
            throw closedError();
        }
    }

    /** Returns the error to throw for one that a call has met: after a close it may stem from blank pages. */
    public RmaException explain(RmaException error) {
        return isClosed() && error.errorClass() != errorClass ? closedError() : error;
    }

    public RmaException closedError() {
        return new RmaException(errorClass, "The " + noun + " is closed");
    }

    /** Closes this lifetime and all below it. If an owner throws, the rest is closed all the same. */
    public void close() {
        synchronized (closing) {
            if (deferred || (parent != null && parent.isClosed())) {
                return; // another thread is doing the close
            }
            try {
                if (!tryClose()) {
                    defer();
                }
            } catch (Error e) { // a full heap, most likely. Peers must hear of the close all the same
                defer();
                throw e;
            }
        }
    }

    /** Returns false if I/O holds a segment. It can be repeated after that, and after an {@code Error}. */
    private boolean tryClose() {
        List<Lifetime> tree = new ArrayList<>();
        refuseCalls(tree);
        List<RuntimeException> failures = new ArrayList<>();
        boolean ended = advance(tree, Stage.PREPARED, failures)
                && advance(tree, Stage.CUT_OFF, failures)
                && advance(tree, Stage.ENDED, failures);
        if (!ended) {
            tree.forEach(Lifetime::noteLingering);
        } else if (!failures.isEmpty()) {
            throw failures.getFirst();
        }
        return ended;
    }

    /** Leaves the rest of the close to a thread. Without memory for one, {@link #resumeCloses} starts it later. */
    private void defer() {
        deferred = true;
        synchronized (Lifetime.class) {
            nextDeferred = firstDeferred;
            firstDeferred = this;
        }
        try {
            resumeCloses();
        } catch (OutOfMemoryError _) {
            // It stays on the list.
        }
    }

    /** Starts a thread for each close that still lacks one. */
    public static synchronized void resumeCloses() {
        while (firstDeferred != null) {
            Lifetime lifetime = firstDeferred;
            new Closer(lifetime).start();
            firstDeferred = lifetime.nextDeferred;
            lifetime.nextDeferred = null;
        }
    }

    private static final class Closer extends Thread {
        private final Lifetime lifetime;

        Closer(Lifetime lifetime) {
            super("oriel-closer");
            this.lifetime = lifetime;
            setDaemon(true);
            LockSupport.parkNanos(0); // resolves LockSupport now, which would fail later on a full heap
        }

        @Override
        public void run() {
            while (!hasClosed()) {
                LockSupport.parkNanos(RETRY_NANOS);
            }
        }

        private boolean hasClosed() {
            try {
                synchronized (lifetime.closing) {
                    return lifetime.tryClose();
                }
            } catch (OutOfMemoryError _) {
                return false;
            }
        }
    }

    /** Takes only the first step of a close, which has to follow. */
    public void refuseCalls() {
        refuseCalls(new ArrayList<>());
    }

    /** Also lists the tree, with the newest first and parents after their children. */
    private void refuseCalls(List<Lifetime> tree) {
        synchronized (closing) {
            Guard current = guard;
            if (current != null) {
                lastGuard = current;
                stage = Stage.REFUSING;
                guard = null;
                current.markClosed();
            }
        }
        for (Lifetime child : childrenNow().reversed()) {
            child.refuseCalls(tree);
        }
        tree.add(this);
    }

    private void noteLingering() {
        synchronized (closing) {
            if (!lingers && stage != Stage.ENDED) {
                owner.whileLingering();
                lingers = true;
            }
        }
    }

    /** Returns whether all have reached the stage. */
    private static boolean advance(List<Lifetime> tree, Stage next, List<RuntimeException> failures) {
        boolean all = true;
        for (Lifetime member : tree) {
            all &= member.advanceTo(next, failures);
        }
        return all;
    }

    private boolean advanceTo(Stage next, List<RuntimeException> failures) {
        synchronized (closing) {
            if (stage.compareTo(next) < 0) {
                try {
                    if (next == Stage.PREPARED) {
                        owner.beforeCutOff();
                    } else if (next == Stage.ENDED) {
                        owner.afterCutOff();
                    } else if (!tryCutOff()) {
                        return false;
                    }
                } catch (RuntimeException e) {
                    failures.add(e);
                }
                if (next == Stage.ENDED) {
                    retire();
                }
                stage = next;
            }
            if (next == Stage.ENDED && parent != null && parent.forget(this)) {
                parent.close();
            }
            return true;
        }
    }

    private synchronized boolean tryCutOff() {
        if (arena != null) {
            try {
                arena.close();
            } catch (IllegalStateException heldByIo) {
                return false;
            }
            viewed.remove(arena.scope());
            arena = null;
        }
        for (int i = mappings.size() - 1; i >= 0; i--) {
            Pages.blank(mappings.get(i).address(), mappings.get(i).bytes());
        }
        return true;
    }

    private synchronized void retire() {
        Guard last = Objects.requireNonNull(lastGuard);
        if (!mappings.isEmpty()) {
            last.unmapper = RetiredMappings.add(mappings, last);
        }
        lastGuard = null;
    }

    /** Returns whether this lifetime is now to be closed. */
    private synchronized boolean forget(Lifetime child) {
        children.remove(child);
        return closesWithLastChild && children.isEmpty() && !isClosed();
    }
}
