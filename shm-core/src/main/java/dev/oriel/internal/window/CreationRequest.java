package dev.oriel.internal.window;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.collective.Call;
import dev.oriel.internal.collective.Meeting;
import dev.oriel.internal.collective.Round;
import dev.oriel.internal.job.Job;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one rank brings to the creation of a window.
 *
 * @param source where its memory already lies, for a created window that is exposed in place
 * @param id its proposal for the window's id; rank 0's counts
 */
record CreationRequest(
        long bytes, int dispUnit, WindowSpec spec, @Nullable Source source, long id) {
    private static final int MAX_LENGTH = 512;

    static CreationRequest of(Job job, long bytes, int dispUnit, WindowSpec spec, @Nullable Source source) {
        check(bytes, dispUnit);
        return new CreationRequest(bytes, dispUnit, spec, source, job.newId());
    }

    static void check(long bytes, int dispUnit) {
        if (bytes < 0) {
            throw new RmaException(ErrorClass.SIZE, "A window's part cannot have " + bytes + " bytes: the least is 0");
        }
        if (dispUnit <= 0) {
            throw new RmaException(
                    ErrorClass.DISP, "The displacement unit is " + dispUnit + ", but must be at least 1");
        }
    }

    /** Returns all ranks' requests. */
    List<CreationRequest> exchange(Meeting meeting, Call call) {
        ByteBuffer out = ByteBuffer.allocate(MAX_LENGTH).putLong(bytes).putInt(dispUnit);
        putText(out, spec.name()).putLong(spec.schema()).put(flag(spec.nonContiguous()));
        out.putLong(spec.alignment()).put(flag(spec.hugePages())).put(flag(spec.unifiedOnly()));

        Source sent = source == null ? new Source("", 0, 0) : source;
        putText(out, sent.fileName()).putLong(sent.windowId()).putLong(sent.offset());
        // The round that can be interrupted carries nothing, so a repeated call never builds on an earlier request.
        meeting.meet(call.signature(), 0, Round.FIRST);
        meeting.meet(call.signature(), 0, id, MemorySegment.ofArray(out.array()), 0, MAX_LENGTH, Round.LATER);
        List<CreationRequest> requests = new ArrayList<>();
        for (int rank = 0; rank < meeting.members().size(); rank++) {
            requests.add(read(ByteBuffer.wrap(meeting.bytes(rank, MAX_LENGTH)), meeting.value(rank)));
        }
        return requests;
    }

    private static CreationRequest read(ByteBuffer in, long id) {
        long bytes = in.getLong();
        int dispUnit = in.getInt();
        WindowSpec spec = new WindowSpec(
                text(in), in.getLong(), in.get() != 0, in.getLong(), false, in.get() != 0, in.get() != 0, List.of());
        Source source = new Source(text(in), in.getLong(), in.getLong());
        return new CreationRequest(bytes, dispUnit, spec, source.fileName().isEmpty() ? null : source, id);
    }

    /** Returns the options that serve all ranks, with this rank's own wishes about its pages, which are not sent. */
    static WindowSpec merge(List<CreationRequest> requests, WindowSpec own) {
        WindowSpec first = requests.getFirst().spec();
        boolean nonContiguous = true;
        boolean hugePages = false;
        boolean unifiedOnly = false;
        long alignment = 1;
        for (int rank = 0; rank < requests.size(); rank++) {
            WindowSpec spec = requests.get(rank).spec();
            if (!spec.name().equals(first.name()) || spec.schema() != first.schema()) {
                throw new RmaException(
                        ErrorClass.INFO,
                        "Ranks disagree on the window: rank 0 has name \"" + first.name() + "\" and schema "
                                + first.schema() + ", rank " + rank + " name \"" + spec.name() + "\" and schema "
                                + spec.schema());
            }
            nonContiguous &= spec.nonContiguous(); // any other rank may count on contiguity
            hugePages |= spec.hugePages();
            unifiedOnly |= spec.unifiedOnly();
            alignment = Math.max(alignment, spec.alignment());
        }
        return new WindowSpec(
                first.name(),
                first.schema(),
                nonContiguous,
                alignment,
                own.prefault(),
                hugePages,
                unifiedOnly,
                own.nodes());
    }

    /** Returns whether the memory that it brings to a created window is such that other ranks cannot map it. */
    boolean needsPublicCopy() {
        return source == null && bytes > 0;
    }

    private static byte flag(boolean value) {
        return (byte) (value ? 1 : 0);
    }

    private static ByteBuffer putText(ByteBuffer out, String text) {
        byte[] utf8 = text.getBytes(UTF_8);
        return out.putShort((short) utf8.length).put(utf8);
    }

    private static String text(ByteBuffer in) {
        byte[] utf8 = new byte[in.getShort()];
        in.get(utf8);
        return new String(utf8, UTF_8);
    }
}
