package dev.oriel.internal.job;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.sys.Memory;

/** How Oriel's files begin: eight bytes that say what the file is, then an {@code int} layout version. */
public enum FileFormat {
    JOB("job", 0x424f_4a4c_4549_524fL), // "ORIELJOB"
    WINDOW("window", 0x4e49_574c_4549_524fL); // "ORIELWIN"

    /** Covers every shared structure. Persistent jobs are stored data: a change needs a migration. */
    public static final int VERSION = 1;

    public static final int VERSION_OFFSET = Long.BYTES;
    public static final int LENGTH = VERSION_OFFSET + Integer.BYTES;

    private final String noun;
    private final long magic;

    FileFormat(String noun, long magic) {
        this.noun = noun;
        this.magic = magic;
    }

    public void stamp(long address) {
        Memory.putInt(address + VERSION_OFFSET, VERSION);
        Memory.putLongRelease(address, magic);
    }

    /** Maps the first {@code bytes} of a file, having made sure that it is one of these. Writes nothing. */
    public Mapping mapHeader(SharedFile file, long bytes) {
        long size = file.size();
        Mapping header = file.map(0, bytes, 1);
        try {
            if (size >= LENGTH) {
                checkIdentity(file, header.address());
            }
            checkLength(file, bytes);
            return header;
        } catch (RmaException refused) {
            header.close();
            throw refused;
        }
    }

    private void checkIdentity(SharedFile file, long address) {
        long found = Memory.getLongAcquire(address);
        if (found != magic) {
            throw refusal(file, "its magic number is " + Long.toHexString(found) + ", not " + Long.toHexString(magic));
        }
        int version = Memory.getInt(address + VERSION_OFFSET);
        if (version != VERSION) {
            throw refusal(file, "its layout version is " + version + ", and this release reads version " + VERSION);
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
