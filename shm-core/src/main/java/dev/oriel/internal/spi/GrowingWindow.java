package dev.oriel.internal.spi;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.JobOptions;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.sync.Holder;
import dev.oriel.internal.sync.WindowScope;
import dev.oriel.internal.window.ApiAccess;
import dev.oriel.internal.window.NamedRequest;
import dev.oriel.internal.window.NamedRequest.Range;
import dev.oriel.internal.window.Observation;
import dev.oriel.internal.window.WindowEngine;
import java.util.List;

/** A sparse named window that is mapped whole, and that the ranks back with memory as they need it. */
public final class GrowingWindow {
    private final Attachment attachment;
    private final WindowScope scope;
    private final NamedFile file;

    private GrowingWindow(Communicator comm, WindowEngine engine, NamedFile file) {
        this.file = file;
        scope = engine.scope();
        attachment = new Attachment(comm, scope.job(), engine.lifetime(), scope, engine.segment(0), scope.id());
        engine.lifetime().child(ErrorClass.WIN, "window").setOwner(new Lifetime.Owner() {
            @Override
            public void afterCutOff() {
                file.close();
            }
        });
    }

    /** Creates the window or opens it. It keeps the file open, so that it can still grow once its name is removed. */
    public static GrowingWindow open(
            Communicator comm, String noun, String name, long bytes, long schema, List<Range> needed) {
        NamedRequest request = NamedRequest.sparse(noun, bytes, ChannelWindow.spec(name, schema), needed);
        while (true) {
            NamedFile file = NamedFile.open(comm, request);
            WindowEngine engine = null;
            GrowingWindow window = null;
            try {
                engine = ApiAccess.get().windowsOf(comm).open(request);
                if (engine.scope().id() == file.id()) { // else it was removed in between
                    window = new GrowingWindow(comm, engine, file);
                    return window;
                }
            } finally {
                if (window == null) {
                    file.close();
                    if (engine != null) {
                        engine.lifetime().close();
                    }
                }
            }
        }
    }

    /** Maps such a window read-only, in a process that need be no rank. */
    public static Observation observe(
            JobOptions options, String job, String noun, String name, long bytes, long schema) {
        return Observation.ofSparse(Folders.of(options, job), name, schema, bytes, noun);
    }

    public Attachment attachment() {
        return attachment;
    }

    /** Backs a range with memory, or throws {@code NO_MEM}. */
    public void reserve(long offset, long bytes) {
        scope.checkOpen(); // the range may stem from blank pages, which show no ceiling
        file.reserve(offset, bytes);
    }

    public boolean isRemoved() {
        return scope.openers().isRemoved();
    }

    /** Returns the positive name by which a lock knows this opening. */
    public long holder() {
        return scope.holder();
    }

    /** Returns whether nothing is left of a holder that could still write. That is so for garbage too. */
    public boolean isWhollyGone(long holder) {
        return scope.openers().isWhollyGone(holder);
    }

    public int rankOf(long holder) {
        return Holder.rank(holder);
    }
}
