package dev.oriel.internal.job;

import dev.oriel.internal.memory.FileFormat;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.WaitRecord;

/**
 * The layout of a job's main file. Numbers are little-endian.
 *
 * <pre>
 *   0  magic, version                        see FileFormat
 *  12  int   number of ranks
 *  16  int   flags: PERSISTENT, SERVICES, HAS_READERS
 *  20  int   revivals: how often the job has been entered with no rank up
 *  24  long  creation time, epoch milliseconds
 * 128  int   crowded: 1 while the ranks outnumber their CPUs
 * 132  int   bell of the ranks that wait in a join
 * 136  long  refusal: why the join failed, or 0
 * 144  int   the alarm, always 0: lifelines sleep on it, and the kernel wakes one at each death
 * 148  int   1 while there may be files that nobody holds any more
 * 152  int   1 while a rank on its way out waits for the others, to remove the files
 * 156  int   the number of the latest probe: a question to all ranks whether they still run
 * 256  bits  the CPUs that any rank may use
 * 384  one slot per rank:
 *        0  int   robust futex word: a thread id (alive), OWNER_DIED (dead), or 0 (left, or never came)
 *        4  int   incarnation, from 1; read together with the word as one long, the status
 *        8  long  process id, for people only
 *       16  long  entry time, epoch milliseconds
 *       24  int   1 once the JVM has begun to exit
 *       28  int   0x100 | exit code, once any rank has told this one to abort
 *       32  int   1 while it is leaving, and I/O on its memory holds that up
 *       36  int   the incarnation whose end has been announced to all lifelines
 *       40  int   1 if its launcher has seen it end
 *       44  int   1 if it leaves the job without having closed everything
 *       48  int   the latest probe that it has answered
 *       64  long[4]  its robust list, which only the kernel reads
 *      128  records of long waits     see WaitRecord
 * ...  the meeting place of the job's communicator  see MeetingLayout
 * ...  from the next page on, the ranks' labels     see LabelTable
 * ...  the windows' names                           see NameTable
 * </pre>
 *
 * Besides, each process keeps a kernel lock on the byte of the file whose offset is its rank.
 */
public final class JobLayout {
    public static final int MAX_RANKS = 256;

    public static final int SIZE_OFFSET = FileFormat.LENGTH;
    public static final int FLAGS_OFFSET = SIZE_OFFSET + Integer.BYTES;
    public static final int REVIVALS_OFFSET = FLAGS_OFFSET + Integer.BYTES;
    public static final int CREATED_OFFSET = REVIVALS_OFFSET + Integer.BYTES;
    public static final int CROWDED_OFFSET = Memory.LINE_BYTES;
    public static final int JOIN_BELL_OFFSET = CROWDED_OFFSET + Integer.BYTES;
    public static final int REFUSAL_OFFSET = JOIN_BELL_OFFSET + Integer.BYTES;
    public static final int ALARM_OFFSET = REFUSAL_OFFSET + Long.BYTES;
    public static final int SWEEP_DUE_OFFSET = ALARM_OFFSET + Integer.BYTES;
    public static final int LAST_OUT_OFFSET = SWEEP_DUE_OFFSET + Integer.BYTES;
    public static final int PROBE_OFFSET = LAST_OUT_OFFSET + Integer.BYTES;
    public static final int CPUS_OFFSET = 2 * Memory.LINE_BYTES;
    public static final int CPUS_LENGTH = Memory.LINE_BYTES;
    public static final int SLOTS_OFFSET = CPUS_OFFSET + CPUS_LENGTH;

    public static final int STATUS_OFFSET = 0;
    public static final int PID_OFFSET = STATUS_OFFSET + Long.BYTES;
    public static final int ENTERED_OFFSET = PID_OFFSET + Long.BYTES;
    public static final int EXITING_OFFSET = ENTERED_OFFSET + Long.BYTES;
    public static final int ABORT_OFFSET = EXITING_OFFSET + Integer.BYTES;
    public static final int LEAVING_OFFSET = ABORT_OFFSET + Integer.BYTES;
    public static final int ANNOUNCED_OFFSET = LEAVING_OFFSET + Integer.BYTES;
    public static final int ENDED_OFFSET = ANNOUNCED_OFFSET + Integer.BYTES;
    public static final int LEAVES_FILES_OFFSET = ENDED_OFFSET + Integer.BYTES;
    public static final int ANSWER_OFFSET = LEAVES_FILES_OFFSET + Integer.BYTES;
    public static final int ROBUST_LIST_OFFSET = Memory.LINE_BYTES / 2;
    public static final int WAITS_OFFSET = Memory.LINE_BYTES;

    public static final int SLOT_LENGTH = WAITS_OFFSET + WaitRecord.COUNT * WaitRecord.LENGTH;

    /** The job outlives its ranks. */
    public static final int PERSISTENT = 1;
    /** Ranks come when they like: nobody waits in a join. */
    public static final int SERVICES = 2;
    /** The ranks' kernel locks are on another file; see {@link Readers}. */
    public static final int HAS_READERS = 4;

    private JobLayout() {}

    public static long slotOffset(int rank) {
        return SLOTS_OFFSET + (long) rank * SLOT_LENGTH;
    }

    public static long meetingOffset(int size) {
        return slotOffset(size);
    }

    public static long fileLength(int size) {
        return meetingOffset(size) + MeetingLayout.length(size);
    }
}
