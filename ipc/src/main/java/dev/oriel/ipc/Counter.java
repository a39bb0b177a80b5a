package dev.oriel.ipc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.config.Names;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Lifetime.Guard;
import dev.oriel.internal.spi.Attachment;
import dev.oriel.internal.spi.NamedFile;
import dev.oriel.internal.sys.Memory;
import java.lang.foreign.MemorySegment;

/**
 * A named number for monitoring, which {@code oriel top}, {@code oriel inspect} and a {@link Snapshot} show. An update
 * is a plain store to shared memory, and allocates no objects. It is not atomic: if several threads update one counter
 * at once, updates are lost.
 *
 * <p>A counter belongs to a rank, and lasts until the job ends, so it keeps its value when the rank restarts. A rank
 * may have 1,024 counters. After a close, calls throw {@link RmaException} of class {@code WIN}.
 */
public final class Counter implements AutoCloseable {
    private final Attachment attachment;
    private final Lifetime lifetime;
    private final long address;

    private Counter(Attachment attachment, long address) {
        this.attachment = attachment;
        this.address = address;
        lifetime = attachment.lifetime();
    }

    /**
     * Opens this rank's counter of that name, and creates it at 0 if there is none. Not collective.
     *
     * @param comm the job's own communicator
     * @throws RmaException of class {@code ARG} unless the name is 1 to 72 bytes of UTF-8 with no control character;
     *     {@code NO_MEM} if there is not enough shared memory, or the rank already has 1,024 counters
     */
    public static Counter open(Communicator comm, String name) {
        try {
            if (Names.checkLabel(name).isEmpty()) {
                throw new RmaException(ErrorClass.ARG, "A counter's name must not be empty");
            }
            long bytes = CounterLayout.slotOffset(comm.size(), 0);
            try (NamedFile file =
                    NamedFile.open(comm, "counter", CounterLayout.WINDOW, bytes, CounterLayout.SCHEMA, 0)) {
                return open(file, name);
            }
        } catch (RmaException e) {
            throw Attachment.reported(comm, e);
        }
    }

    private static synchronized Counter open(NamedFile file, String name) {
        long offset = slotFor(file, name);
        long page = offset & -Memory.PAGE_BYTES;
        file.reserve(page, Memory.PAGE_BYTES);
        Lifetime lifetime = file.newLifetime("counter");
        try (Guard _ = lifetime.enter()) {
            Attachment attachment = file.attach(lifetime, page, Memory.PAGE_BYTES);
            long slot = attachment.memory().address() + offset - page;
            byte[] text = name.getBytes(UTF_8);
            MemorySegment.copy(
                    MemorySegment.ofArray(text), 0, Memory.ALL, slot + CounterLayout.NAME_OFFSET, text.length);
            Memory.putIntRelease(slot + CounterLayout.LENGTH_OFFSET, text.length); // for CounterLayout.nameIn
            return new Counter(attachment, slot + CounterLayout.VALUE_OFFSET);
        } catch (RuntimeException | Error e) {
            lifetime.close();
            throw e;
        }
    }

    private static long slotFor(NamedFile file, String name) {
        for (int slot = 0; slot < CounterLayout.SLOTS_PER_RANK; slot++) {
            long offset = CounterLayout.slotOffset(file.job().rank(), slot);
            String found = CounterLayout.nameIn(file.read(offset, CounterLayout.SLOT_BYTES));
            if (found == null || found.equals(name)) {
                return offset;
            }
        }
        throw new RmaException(
                ErrorClass.NO_MEM,
                "This rank has " + CounterLayout.SLOTS_PER_RANK + " counters, and no room for \"" + name + "\"");
    }

    /** Adds to the value. */
    public void add(long amount) {
        try {
            Guard guard = lifetime.enterToStore();
            Memory.putLong(address, Memory.getLong(address) + amount);
            guard.closeAfterStore();
        } catch (RmaException e) {
            throw attachment.handled(e);
        }
    }

    /** Sets the value. Use this for a gauge, such as the length of a queue. */
    public void set(long value) {
        try {
            Guard guard = lifetime.enterToStore();
            Memory.putLong(address, value);
            guard.closeAfterStore();
        } catch (RmaException e) {
            throw attachment.handled(e);
        }
    }

    /** Returns the value. Any thread may call this. */
    public long get() {
        try (Guard _ = lifetime.enter()) {
            return Memory.getLongAcquire(address);
        } catch (RmaException e) {
            throw attachment.handled(e);
        }
    }

    /** Closes this object. The counter keeps its value, and stays visible. */
    @Override
    public void close() {
        lifetime.close();
    }
}
