package dev.oriel.ipc.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * The layout of a record, which is one excerpt of a rank's queue. Numbers are little-endian.
 *
 * <pre>
 *  0  int    CRC-32C of the rest, exclusive-or the record's number in its queue
 *  4  short  type: a TraceEvent's ordinal, or one of the negative constants here
 *  6  short  peer, or -1
 *  8  long   time: the host's monotonic clock, in nanoseconds
 * 16  BEGIN    int version, int rank, int size, int incarnation, long job's creation, long process, text job, text boot
 *     SITE     text; sites are numbered from 1 in the order of these records
 *     END      nothing
 *     STOPPED  text: why
 *     events   int thread, int site or 0, long scope, long offset, and then
 *                OPEN (offset 1 if by name)  text name
 *                an access                   long length, and if there are several blocks, long stride, long repeats
 *
 * text: an int length, that many bytes of UTF-8, and zeros up to a multiple of 4
 * </pre>
 *
 * Every version keeps the first 20 bytes of BEGIN as they are.
 */
final class RecordLayout {
    static final int VERSION = 1;

    static final int BEGIN = -1;
    static final int SITE = -2;
    static final int END = -3;
    static final int STOPPED = -4;

    static final int TYPE_OFFSET = Integer.BYTES;
    static final int MIN_LENGTH = 16;
    static final int MAX_LENGTH = 2048;

    /** Each queue is a folder whose name starts so. */
    static final String FOLDER_PREFIX = "rank-";

    private static final int MAX_TEXT_BYTES = 900;

    private RecordLayout() {}

    /** The checksum includes the record's number, so that a missing record is detected. */
    static int checksum(CRC32C crc, byte[] bytes, int start, int length, long number) {
        crc.reset();
        crc.update(bytes, start + TYPE_OFFSET, length - TYPE_OFFSET);
        return (int) (crc.getValue() ^ number);
    }

    static void putText(ByteBuffer record, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        int length = Math.min(bytes.length, MAX_TEXT_BYTES);
        record.putInt(length).put(bytes, 0, length).put(new byte[padding(length)]);
    }

    static String getText(ByteBuffer record) {
        byte[] bytes = new byte[Math.clamp(record.getInt(), 0, MAX_TEXT_BYTES)];
        record.get(bytes).get(new byte[padding(bytes.length)]);
        return new String(bytes, UTF_8);
    }

    static int padding(int length) {
        return -length & (Integer.BYTES - 1);
    }
}
