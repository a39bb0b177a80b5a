package dev.oriel.internal.job;

import dev.oriel.internal.sys.Memory;

/**
 * The layout of the place where the ranks of one communicator meet. It lies in the job's main file, or in a file of its
 * own for a derived communicator. It is all zeros at first.
 *
 * <pre>
 *   0  int     bell of those who wait here
 *   4  int     in a file of its own: the number of ranks, written last
 * 128  long    the last decision on a repair, with its number in the high half
 * 136  long    whether all ranks go on with a call of several rounds      see Commitment
 * 256  int[n]  roster: the incarnation of each rank that takes part in collective calls, or 0 before it comes
 * ...  one seat per rank, written by that rank alone:
 *        0  long     the barrier round that it has reached
 *        8  2 x      its call, for even and odd rounds: long signature, long count, long value
 *      128  long     ticket: the number of the repair that it asks for (high half), and its incarnation
 *      136  int      1 once it has closed the communicator
 *      144  long[4]  the ranks that it proposes to go on with
 *      176  long     the id of their meeting file
 *      184  int      in a file of its own: its rank in the job, written by the file's creator
 *      256  2 x      payload, for even and odd rounds
 * </pre>
 */
public final class MeetingLayout {
    public static final int BELL_OFFSET = 0;
    public static final int SIZE_OFFSET = BELL_OFFSET + Integer.BYTES;
    public static final int DECISION_OFFSET = Memory.LINE_BYTES;
    public static final int COMMITMENT_OFFSET = DECISION_OFFSET + Long.BYTES;
    public static final int ROSTER_OFFSET = 2 * Memory.LINE_BYTES;

    public static final int ROUND_OFFSET = 0;
    public static final int CALLS_OFFSET = ROUND_OFFSET + Long.BYTES;
    public static final int CALL_LENGTH = 3 * Long.BYTES;
    public static final int TICKET_OFFSET = Memory.LINE_BYTES;
    public static final int CLOSED_OFFSET = TICKET_OFFSET + Long.BYTES;
    public static final int PROPOSAL_OFFSET = CLOSED_OFFSET + Long.BYTES;
    public static final int PROPOSAL_WORDS = 4;
    public static final int PROPOSED_FILE_OFFSET = PROPOSAL_OFFSET + PROPOSAL_WORDS * Long.BYTES;
    public static final int JOB_RANK_OFFSET = PROPOSED_FILE_OFFSET + Long.BYTES;
    public static final int PAYLOADS_OFFSET = 2 * Memory.LINE_BYTES;
    public static final int PAYLOAD_LENGTH = 4096;
    public static final int SEAT_LENGTH = PAYLOADS_OFFSET + 2 * PAYLOAD_LENGTH;

    private MeetingLayout() {}

    public static long rosterOffset(int rank) {
        return ROSTER_OFFSET + (long) rank * Integer.BYTES;
    }

    public static long seatOffset(int size, int rank) {
        return Memory.alignUp(rosterOffset(size), Memory.LINE_BYTES) + (long) rank * SEAT_LENGTH;
    }

    public static long length(int size) {
        return seatOffset(size, size);
    }
}
