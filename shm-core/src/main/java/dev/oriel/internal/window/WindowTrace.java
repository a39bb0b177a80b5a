package dev.oriel.internal.window;

import dev.oriel.Flavor;
import dev.oriel.Group;
import dev.oriel.Op;
import dev.oriel.internal.datatype.TypeMap;
import dev.oriel.internal.job.Membership;
import dev.oriel.internal.trace.TraceEvent;
import dev.oriel.internal.trace.Tracer;

/**
 * Turns a window's calls into trace events, so that each tracing hook is one short call. Use it only if
 * {@link Trace#ON}.
 */
public final class WindowTrace {
    private static final int NONE = -1;

    private final Membership members;
    private final long id;
    /** Programs ask for a segment again and again. A race only records it twice. */
    private boolean direct;

    WindowTrace(Membership members, long id) {
        this.members = members;
        this.id = id;
    }

    void opened(WindowHeader header) {
        Tracer.Log log = members.job().log();
        if (log != null) {
            log.opened(id, header.name(), header.flavor() == Flavor.NAMED);
        }
        if (header.flavor() == Flavor.CREATE) {
            handedOut();
        }
    }

    void handedOut() {
        if (!direct) {
            direct = true;
            mark(TraceEvent.DIRECT);
        }
    }

    /** Records an event of the whole window. */
    public void mark(TraceEvent event) {
        mark(event, NONE, NONE);
    }

    void mark(TraceEvent event, int rank) {
        mark(event, rank, NONE);
    }

    /** Records an event that concerns a rank of the window, or none if that is negative. */
    public void mark(TraceEvent event, int rank, long offset) {
        members.job().trace(event, id, rank < 0 ? NONE : members.jobRank(rank), offset);
    }

    void mark(TraceEvent event, Group peers) {
        for (int i = 0; i < peers.size(); i++) {
            mark(event, peers.get(i));
        }
    }

    void round(TraceEvent event, long round) {
        mark(event, NONE, round);
    }

    /** Records that the thread may now block. */
    @SuppressWarnings("EnumOrdinal") // part of the journal's format
    public void waiting(TraceEvent.Cause cause) {
        mark(TraceEvent.WAIT, NONE, cause.ordinal());
    }

    void locked(Part part, int access) {
        mark(access == Part.SHARED ? TraceEvent.LOCK_SHARED : TraceEvent.LOCK_EXCLUSIVE, part.rank);
    }

    static TraceEvent atomic(Op op) {
        return op == Op.NO_OP ? TraceEvent.ATOMIC_READ : TraceEvent.ATOMIC_UPDATE;
    }

    void access(TraceEvent event, Part part, long disp, long bytes) {
        run(event, part, disp * part.dispUnit, bytes, bytes, 1);
    }

    void access(TraceEvent event, Part part, long disp, long count, TypeMap type) {
        long base = disp * part.dispUnit;
        type.forEachRun(
                count, (offset, length, stride, repeats) -> run(event, part, base + offset, length, stride, repeats));
    }

    private void run(TraceEvent event, Part part, long offset, long length, long stride, long repeats) {
        Tracer.Log log = members.job().log();
        if (log != null) {
            log.record(event, id, members.jobRank(part.rank), offset, length, stride, repeats);
        }
    }
}
