package dev.oriel.internal.spi;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.internal.job.Job;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.memory.Mapping;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.sync.ControlLayout;
import dev.oriel.internal.sys.Memory;
import dev.oriel.internal.wait.WaitScope;
import dev.oriel.internal.wait.Waiters;
import dev.oriel.internal.window.ApiAccess;
import dev.oriel.internal.window.NamedRequest;
import dev.oriel.internal.window.NamedRequest.Range;
import dev.oriel.internal.window.WindowFactory;
import dev.oriel.internal.window.WindowHeader;
import dev.oriel.internal.window.WindowLayout;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * The sparse file of a named window, for a structure that takes and gives back its memory piece by piece. It has a
 * window's name and lasts as long, but no rank has an opening in it, so a rank may hold it any number of times.
 * Offsets count from the start of its one part.
 */
public final class NamedFile implements AutoCloseable {
    private final Communicator comm;
    private final Job job;
    private final SharedFile file;
    private final WindowHeader header;

    private NamedFile(Communicator comm, Job job, SharedFile file) {
        this.comm = comm;
        this.job = job;
        this.file = file;
        header = WindowHeader.read(file);
    }

    /** Creates the file or opens it, with its first bytes backed by memory. */
    public static NamedFile open(
            Communicator comm, String noun, String name, long bytes, long schema, long backedBytes) {
        List<Range> needed = List.of(new Range(0, backedBytes));
        return open(comm, NamedRequest.sparse(noun, bytes, ChannelWindow.spec(name, schema), needed));
    }

    static NamedFile open(Communicator comm, NamedRequest request) {
        WindowFactory windows = ApiAccess.get().windowsOf(comm);
        SharedFile file = windows.openFile(request);
        try {
            return new NamedFile(comm, windows.meeting().job(), file);
        } catch (RuntimeException | Error e) {
            file.close();
            throw e;
        }
    }

    long id() {
        return header.id();
    }

    public Job job() {
        return job;
    }

    /** Backs a range with memory, or throws {@code NO_MEM}. */
    public void reserve(long offset, long bytes) {
        file.reserve(header.dataOffset() + offset, bytes);
    }

    /** Returns a copy of a range, which may have holes. */
    public ByteBuffer read(long offset, int bytes) {
        return file.read(header.dataOffset() + offset, bytes);
    }

    /** Gives a range's memory back. */
    public void release(long offset, long bytes) {
        file.release(header.dataOffset() + offset, bytes);
    }

    /** Maps a range that starts on a page. The caller closes the mapping, or gives it to a lifetime. */
    public Mapping map(long offset, long bytes) {
        return file.map(header.dataOffset() + offset, bytes, 1);
    }

    /** Returns the address, until the lifetime closes, of an {@code int} that is not 0 once the name is removed. */
    public long mapRemovalFlag(Lifetime lifetime) {
        long offset = WindowLayout.controlOffset(header.size()) + ControlLayout.REMOVED_OFFSET;
        long page = offset & -Memory.PAGE_BYTES;
        return lifetime.adopt(file.map(page, Memory.PAGE_BYTES, 1)).address() + offset - page;
    }

    /** Begins a lifetime that ends with the rank's time in the job at the latest. */
    public Lifetime newLifetime(String noun) {
        return job.lifetime().child(ErrorClass.WIN, noun);
    }

    /** Maps a range for messages, until the lifetime closes. */
    public Attachment attach(Lifetime lifetime, long offset, long bytes) {
        long address = lifetime.adopt(map(offset, bytes)).address();
        return new Attachment(comm, job, lifetime, new Scope(lifetime), lifetime.view(address, bytes), 0);
    }

    /** Closes the descriptor. What has been mapped stays. */
    @Override
    public void close() {
        file.close();
    }

    private final class Scope implements WaitScope {
        private final Lifetime lifetime;

        Scope(Lifetime lifetime) {
            this.lifetime = lifetime;
        }

        @Override
        public Waiters waiters() {
            return job.waiters();
        }

        @Override
        public long id() {
            return header.id();
        }

        @Override
        public int jobRank(int rank) {
            return rank;
        }

        @Override
        public void checkOpen() {
            lifetime.checkOpen();
        }
    }
}
