package dev.oriel.halo;

import static dev.oriel.internal.job.MeetingLayout.PAYLOAD_LENGTH;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.collective.Call;
import dev.oriel.internal.collective.Meeting;
import dev.oriel.internal.collective.Round;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.window.ApiAccess;
import dev.oriel.internal.window.WindowEngine;
import dev.oriel.internal.window.WindowFactory;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * One collective call that takes several rounds of a communicator. It fails on all ranks if it fails on one. Only its
 * first round, {@link #agree}, can be interrupted, so a call that was interrupted can be repeated.
 */
final class Rounds {
    /** The most that a rank can bring to a round. */
    static final int MAX_BYTES = PAYLOAD_LENGTH;

    private final Communicator comm;
    private final Call call;
    private final WindowFactory windows;
    private final Meeting meeting;

    private Rounds(Communicator comm, Call call) {
        this.comm = comm;
        this.call = call;
        windows = ApiAccess.get().windowsOf(comm);
        meeting = windows.meeting();
    }

    /** Makes a call, and hands its error to the communicator's handler. */
    static <T> T call(Communicator comm, Call call, Function<Rounds, T> body) {
        try {
            return new Rounds(comm, call).guarded(body);
        } catch (RmaException e) {
            throw reported(comm, e);
        }
    }

    /** As {@link #call}, without a result. */
    static void run(Communicator comm, Call call, Consumer<Rounds> body) {
        call(comm, call, rounds -> {
            body.accept(rounds);
            return rounds;
        });
    }

    static RmaException reported(Communicator comm, RmaException error) {
        comm.errorHandler().handle(comm, null, error);
        return error;
    }

    /** A call that all ranks have finished stands even if the communicator has closed. Each read checks for itself. */
    private <T> T guarded(Function<Rounds, T> body) {
        Guard guard = meeting.lifetime().enter();
        try {
            return body.apply(this);
        } catch (RmaException e) {
            throw meeting.lifetime().explain(e);
        } finally {
            guard.release();
        }
    }

    Communicator communicator() {
        return comm;
    }

    /**
     * Holds the first round. {@code request} checks the arguments, and returns a text on which all ranks must agree.
     */
    void agree(Supplier<String> request) {
        byte[] own;
        try {
            byte[] text = request.get().getBytes(UTF_8);
            own = Arrays.copyOf(text, Math.min(text.length, MAX_BYTES));
        } catch (RuntimeException e) {
            throw meeting.refuse(e, Round.ONLY);
        }
        meeting.meet(call.signature(), 0, own.length, MemorySegment.ofArray(own), 0, own.length, Round.FIRST);
        for (int rank = 0; rank < comm.size(); rank++) {
            byte[] other = meeting.bytes(rank, meeting.value(rank));
            if (!Arrays.equals(other, own)) {
                throw new RmaException(
                        ErrorClass.NOT_SAME,
                        "Rank " + comm.rank() + " asks for " + new String(own, UTF_8) + "; rank " + rank + " for "
                                + new String(other, UTF_8));
            }
        }
    }

    /** Runs a local step, and then throws on all ranks if it has failed on any. */
    void together(Runnable step) {
        meeting.together(call, step);
    }

    /** Runs a local step. If it fails, the other ranks learn of it in the next round, so one must follow. */
    void locally(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException e) {
            throw meeting.refuse(e, Round.LATER);
        }
    }

    /** As {@link #locally}, with a result. If that does not fit in the heap, the peers are told of the error too. */
    <T> T compute(Supplier<T> step) {
        try {
            return step.get();
        } catch (RuntimeException e) {
            throw meeting.refuse(e, Round.LATER);
        } catch (OutOfMemoryError e) {
            String message = "The heap has no room for the lists of indices; raise -Xmx";
            throw meeting.refuse(new RmaException(ErrorClass.NO_MEM, message, e), Round.LATER);
        }
    }

    long[] allGather(long value) {
        meeting.meet(call.signature(), value, Round.LATER);
        long[] all = new long[comm.size()];
        Arrays.setAll(all, meeting::value);
        meeting.checkOpen();
        return all;
    }

    /** Holds a round to which this rank brings up to {@link #MAX_BYTES}. */
    void share(MemorySegment bytes) {
        meeting.meet(call.signature(), 0, 0, bytes, 0, bytes.byteSize(), Round.LATER);
    }

    /** Returns the first bytes that a rank brought to the last round. */
    MemorySegment shared(int rank, long bytes) {
        byte[] copy = meeting.bytes(rank, bytes);
        meeting.checkOpen();
        return MemorySegment.ofArray(copy);
    }

    /** Gives each rank its value, and returns what each has for this one. */
    long[] allToAll(long[] values) {
        long[] result = new long[comm.size()];
        long[] starts = new long[comm.size()];
        Arrays.fill(starts, (long) comm.rank() * Long.BYTES);
        MemorySegment[] into = new MemorySegment[comm.size()];
        Arrays.setAll(into, rank -> MemorySegment.ofArray(result).asSlice((long) rank * Long.BYTES, Long.BYTES));
        pick(MemorySegment.ofArray(values), (long) comm.size() * Long.BYTES, starts, into);
        return result;
    }

    /** Gives each rank its list, and returns what each has for this one. */
    int[][] allToAll(int[][] lists) {
        long[] lengths = new long[lists.length];
        long[] starts = new long[lists.length];
        long end = 0;
        for (int rank = 0; rank < lists.length; rank++) {
            lengths[rank] = lists[rank].length;
            starts[rank] = end;
            end += lengths[rank] * Integer.BYTES;
        }
        long[] incoming = allToAll(lengths);
        int[][] result = compute(() -> Arrays.stream(incoming)
                .mapToObj(length -> new int[(int) length])
                .toArray(int[][]::new));
        int[] joined =
                compute(() -> Arrays.stream(lists).flatMapToInt(Arrays::stream).toArray());
        long longest = Arrays.stream(allGather(end)).max().orElseThrow();
        MemorySegment[] into = Arrays.stream(result).map(MemorySegment::ofArray).toArray(MemorySegment[]::new);
        pick(MemorySegment.ofArray(joined), longest, allToAll(starts), into);
        return result;
    }

    /** Publishes {@code own} in pieces, one per round, and copies one range out of what each rank publishes. */
    private void pick(MemorySegment own, long longest, long[] starts, MemorySegment[] into) {
        for (long at = 0; at < longest; at += MAX_BYTES) {
            long offset = Math.min(at, own.byteSize());
            share(own.asSlice(offset, Math.min(MAX_BYTES, own.byteSize() - offset)));
            for (int rank = 0; rank < into.length; rank++) {
                long from = Math.max(at, starts[rank]);
                long to = Math.min(at + MAX_BYTES, starts[rank] + into[rank].byteSize());
                if (from < to) {
                    MemorySegment.copy(shared(rank, to - at), from - at, into[rank], from - starts[rank], to - from);
                }
            }
        }
    }

    /** Makes a window for mailboxes. It is too late to stop for an interrupt, so the interrupt is deferred. */
    WindowEngine createWindow(String label, long bytes) {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return windows.createForExchange(label, bytes);
                } catch (RmaException e) {
                    if (e.errorClass() != ErrorClass.INTERRUPTED || !Thread.interrupted()) {
                        throw e;
                    }
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
