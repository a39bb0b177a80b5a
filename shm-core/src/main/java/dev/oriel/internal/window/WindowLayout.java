package dev.oriel.internal.window;

import dev.oriel.internal.memory.FileFormat;
import dev.oriel.internal.sync.ControlLayout;
import dev.oriel.internal.sys.Memory;

/**
 * The layout of a window's file. The header does not change once it is written.
 *
 * <pre>
 *   0  magic, version          see FileFormat
 *  12  int   number of ranks
 *  16  int   the Flavor's ordinal
 *  20  int   length of the name
 *  24  long  id, by which waits refer to the window
 *  32  long  schema number
 *  40  long  the address at which ranks try to map the file
 *  48  long  alignment of the data
 *  56  int   1 if the parts lie end to end
 *  60  int   1 if it was created on a derived communicator
 *  64  int   1 if its part has holes, which only the channel or server in it knows
 * 128  the name, in UTF-8
 * 256  for each rank: long offset of its part in the file, long bytes, int displacement unit, int rank in the job
 * ...  control words           see ControlLayout
 * ...  the parts, from an aligned page on
 * </pre>
 *
 * A created window keeps here only the public copies of its separate-model ranks (see PublicCopy), and a dynamic window
 * only its ranks' tables (see RegionTable).
 */
public final class WindowLayout {
    public static final int SIZE_OFFSET = FileFormat.LENGTH;
    public static final int FLAVOR_OFFSET = SIZE_OFFSET + Integer.BYTES;
    public static final int NAME_LENGTH_OFFSET = FLAVOR_OFFSET + Integer.BYTES;
    public static final int ID_OFFSET = NAME_LENGTH_OFFSET + Integer.BYTES;
    public static final int SCHEMA_OFFSET = ID_OFFSET + Long.BYTES;
    public static final int ADDRESS_OFFSET = SCHEMA_OFFSET + Long.BYTES;
    public static final int ALIGNMENT_OFFSET = ADDRESS_OFFSET + Long.BYTES;
    public static final int CONTIGUOUS_OFFSET = ALIGNMENT_OFFSET + Long.BYTES;
    public static final int DERIVED_OFFSET = CONTIGUOUS_OFFSET + Integer.BYTES;
    public static final int SPARSE_OFFSET = DERIVED_OFFSET + Integer.BYTES;
    public static final int NAME_OFFSET = Memory.LINE_BYTES;
    public static final int PARTS_OFFSET = 2 * Memory.LINE_BYTES;

    public static final int PART_OFFSET_OFFSET = 0;
    public static final int PART_BYTES_OFFSET = PART_OFFSET_OFFSET + Long.BYTES;
    public static final int PART_UNIT_OFFSET = PART_BYTES_OFFSET + Long.BYTES;
    public static final int PART_JOB_RANK_OFFSET = PART_UNIT_OFFSET + Integer.BYTES;
    public static final int PART_LENGTH = PART_JOB_RANK_OFFSET + Integer.BYTES;

    /** The limit on all of a window's parts together, 32 TiB. */
    public static final long MAX_BYTES = 1L << 45;

    public static final long MAX_ALIGNMENT = 1L << 30;

    private WindowLayout() {}

    public static long partOffset(int rank) {
        return PARTS_OFFSET + (long) rank * PART_LENGTH;
    }

    public static long controlOffset(int size) {
        return Memory.alignUp(partOffset(size), Memory.LINE_BYTES);
    }

    /** Returns where the pages of the header and the control words end. */
    public static long controlEnd(int size) {
        return Memory.alignUp(controlOffset(size) + ControlLayout.length(size), Memory.PAGE_BYTES);
    }
}
