package dev.oriel.internal.memory;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** How Oriel's files begin: eight bytes that say what the file is, then an {@code int} layout version. */
public enum FileFormat {
    JOB("job", 0x424f_4a4c_4549_524fL), // "ORIELJOB"
    WINDOW("window", 0x4e49_574c_4549_524fL); // "ORIELWIN"

    /**
     * Covers every shared structure. Persistent jobs are stored data: a change needs a migration. Version 2 only gives
     * a meaning to bytes that are zero in version 1, but processes of the two cannot share a job. So the migration is
     * one store of this number into the job's main file, made while no rank is up.
     */
    public static final int VERSION = 2;

    public static final int VERSION_OFFSET = Long.BYTES;
    public static final int LENGTH = VERSION_OFFSET + Integer.BYTES;

    private final String noun;
    private final long magic;

    FileFormat(String noun, long magic) {
        this.noun = noun;
        this.magic = magic;
    }

    /** Returns the start of a new file of this kind, to be filled in. */
    public ByteBuffer newHeader(long bytes) {
        return ByteBuffer.allocate(Math.toIntExact(bytes))
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(0, magic)
                .putInt(VERSION_OFFSET, VERSION);
    }

    /** Reads the first {@code bytes} of a file, having made sure that it is one of these. */
    public ByteBuffer readHeader(SharedFile file, long bytes) {
        long size = file.size();
        ByteBuffer header = file.read(0, Math.toIntExact(bytes));
        if (size >= LENGTH) {
            checkIdentity(file, header);
        }
        checkLength(file, bytes);
        return header;
    }

    private void checkIdentity(SharedFile file, ByteBuffer header) {
        long found = header.getLong(0);
        if (found != magic) {
            throw refusal(file, "its magic number is " + Long.toHexString(found) + ", not " + Long.toHexString(magic));
        }
        int version = header.getInt(VERSION_OFFSET);
        if (version < 1 || version > VERSION) {
            throw refusal(
                    file, "its layout version is " + version + ", and this release reads versions 1 to " + VERSION);
        }
    }

    public void checkLength(SharedFile file, long needed) {
        long size = file.size();
        if (size < needed) {
            throw refusal(file, "it is truncated to " + size + " bytes, of at least " + needed);
        }
    }

    public RmaException refusal(SharedFile file, String reason) {
        return new RmaException(ErrorClass.IO, file.path() + " is not a usable Oriel " + noun + " file: " + reason);
    }
}
