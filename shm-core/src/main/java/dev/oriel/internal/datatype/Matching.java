package dev.oriel.internal.datatype;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;

/** Checks that what one side of an operation sends is what the other side receives. */
public final class Matching {
    private Matching() {}

    /** Returns the bytes to move, having checked that the receiver can take them and does not overlap itself. */
    public static long check(TypeMap sender, long sendCount, TypeMap receiver, long receiveCount) {
        long bytes = sender.bytes(sendCount);
        long room = receiver.bytes(receiveCount);
        if (bytes == 0) {
            return 0;
        }
        if (sender.element == null || sender.element != receiver.element) {
            checkElements(sender, sendCount, receiver, receiveCount);
        }
        if (bytes > room) {
            throw truncated(bytes, room);
        }
        receiver.checkWritable(receiveCount);
        return bytes;
    }

    private static void checkElements(TypeMap sender, long sendCount, TypeMap receiver, long receiveCount) {
        if (sender.layout == receiver.layout) {
            return;
        }
        try (Workspace workspace = Workspace.borrow()) {
            Cursor sent = workspace.origin.overElements(sender, sendCount);
            Cursor received = workspace.target.overElements(receiver, receiveCount);
            // Two periodic sequences that agree for the sum of their periods agree for ever (Fine and Wilf).
            long compared = 0;
            while (sent.hasMore() && received.hasMore() && compared - sender.size() < receiver.size()) {
                if (sent.element() != received.element()) {
                    throw new RmaException(
                            ErrorClass.TYPE,
                            "the datatypes do not match: at byte " + compared + " of the data, " + sent.element()
                                    + " is sent and " + received.element() + " is received");
                }
                long bytes = Math.min(sent.available(), received.available());
                sent.skip(bytes, 1);
                received.skip(bytes, 1);
                compared += bytes;
            }
        }
    }

    private static RmaException truncated(long bytes, long room) {
        return new RmaException(
                ErrorClass.TRUNCATE, bytes + " bytes of data are sent, but the receiving side takes only " + room);
    }
}
