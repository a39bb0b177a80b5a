package dev.oriel.internal.spi;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.config.Names;
import dev.oriel.internal.job.Fate;
import dev.oriel.internal.job.Opening;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.sync.WindowOpeners;
import dev.oriel.internal.sync.WindowScope;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.window.ApiAccess;
import dev.oriel.internal.window.NamedRequest;
import dev.oriel.internal.window.NamedRequest.Range;
import dev.oriel.internal.window.WindowEngine;
import dev.oriel.internal.window.WindowSpec;
import java.util.List;

/** A named window as a channel uses it: one range of memory, and what has become of the ranks that open it. */
public final class ChannelWindow {
    private final Attachment attachment;
    private final Lifetime lifetime;
    private final WindowScope scope;
    private final WindowOpeners openers;

    @SuppressWarnings("restricted")
    private ChannelWindow(Communicator comm, WindowEngine engine, long bytes) {
        lifetime = engine.lifetime();
        scope = engine.scope();
        openers = scope.openers();
        attachment = new Attachment(
                comm, scope.job(), lifetime, scope, engine.segment(0).reinterpret(bytes), scope.id());
    }

    /** Creates the window or attaches to it. Only the ranges that this rank or another has needed can be touched. */
    public static ChannelWindow open(Communicator comm, String name, long bytes, long schema, List<Range> needed) {
        NamedRequest request = NamedRequest.sparse("channel", bytes, spec(name, schema), needed);
        return new ChannelWindow(comm, ApiAccess.get().windowsOf(comm).open(request), bytes);
    }

    /** Attaches to a channel of layout version 1, whose range runs across the parts of all ranks. */
    public static ChannelWindow openSpread(Communicator comm, String name, long bytes, long schema) {
        int ranks = comm.size();
        long share = Memory.alignUp(Math.ceilDiv(bytes, ranks), Memory.PAGE_BYTES);
        NamedRequest request = new NamedRequest("channel", share, 1, spec(name, schema), false, false, List.of());
        WindowEngine engine = ApiAccess.get().windowsOf(comm).open(request);
        if (engine.address(ranks - 1) != engine.address(0) + (ranks - 1) * share) {
            engine.lifetime().close();
            throw new RmaException(ErrorClass.INFO, "Window \"" + name + "\" has gaps between its parts");
        }
        return new ChannelWindow(comm, engine, bytes);
    }

    static WindowSpec spec(String name, long schema) {
        return new WindowSpec(Names.check("window", name), schema, false, 1, true, false, false, List.of());
    }

    public Attachment attachment() {
        return attachment;
    }

    public boolean isRemoved() {
        return openers.isRemoved();
    }

    /** Returns a number that differs for each time that the rank has opened the window, or 0 before the first. */
    public long latestOpening(int rank) {
        return Opening.number(openers.opening(rank));
    }

    /** Returns whether the rank has the window open. */
    public boolean isPresent(int rank) {
        return openers.ofOpening(rank) == Fate.ALIVE;
    }

    /** Returns the rank's {@link #latestOpening} while it can still reach the memory, and otherwise 0. */
    public long liveOpening(int rank) {
        long opening;
        Fate fate;
        do {
            opening = openers.opening(rank);
            fate = openers.ofOpening(rank);
        } while (opening != openers.opening(rank));
        return fate.mayWrite() ? Opening.number(opening) : 0;
    }

    /**
     * Returns 0 while a rank has the window open or may yet open it. Otherwise returns a number that differs for each
     * time that it has gone: negative if it died, and positive if it closed the window, left the job, or cannot come
     * because the window has been removed.
     */
    public long departure(int rank) {
        long departure = isPresent(rank) ? 0 : absence(rank);
        lifetime.checkOpen();
        return departure;
    }

    private long absence(int rank) {
        int incarnation = scope.latest(rank);
        long opening = openers.opening(rank);
        Fate fate = openers.of(rank, incarnation);
        if (fate.mayCall() || fate == Fate.RESTARTED || opening != openers.opening(rank)) {
            return 0; // in the last two cases it is just coming back
        }
        return fate.isDeath() ? -incarnation : (incarnation + 1L) << Integer.SIZE | Opening.number(opening);
    }
}
