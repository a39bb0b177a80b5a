package dev.oriel.internal.collective;

import static dev.oriel.internal.job.MeetingLayout.PAYLOAD_LENGTH;

import dev.oriel.internal.sys.Memory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Finishes a long collective call when a rank has found no room for its {@linkplain OutboxLayout outbox}. The data goes
 * through the seats instead, with a round for each piece. That is slow, but needs no memory that the communicator did
 * not reserve when it was made.
 *
 * <p>A rank that fails brings its error to the next round, and an empty round follows the last piece. So the call fails
 * on all ranks or on none.
 */
final class PieceByPiece {
    /** The work of one call. All ranks have the same number of pieces. */
    interface Pieces {
        long pieces();

        /** Writes what this rank sends of a piece to an address, and returns its length, which fits a payload. */
        long pack(long index, long address);

        /** Takes in a piece from the payloads of the round that has just ended. */
        void unpack(long index);
    }

    private final Meeting meeting;
    private final MemorySegment payload = Arena.ofAuto().allocate(PAYLOAD_LENGTH, Memory.LINE_BYTES);

    PieceByPiece(Meeting meeting) {
        this.meeting = meeting;
    }

    void run(long signature, Pieces work) {
        long pieces = work.pieces();
        for (long index = 0; index <= pieces; index++) {
            long bytes;
            try {
                if (index > 0) {
                    work.unpack(index - 1);
                }
                bytes = index < pieces ? work.pack(index, payload.address()) : 0;
            } catch (RuntimeException e) {
                throw meeting.refuse(e instanceof IllegalStateException ? Buffers.lost(e) : e, Round.LATER);
            } catch (Error e) {
                throw meeting.giveUp(e);
            }
            meeting.meet(signature, 0, 0, payload, 0, bytes, Round.LATER);
        }
    }
}
