/** Message channels, and the journal of RMA traffic. Start at {@link dev.oriel.ipc}. */
module dev.oriel.ipc {
    requires transitive dev.oriel;
    requires transitive org.agrona;
    requires static chronicle.bytes;
    requires static chronicle.core;
    requires static chronicle.queue;
    requires static chronicle.wire;
    requires static com.google.gson;

    exports dev.oriel.ipc;

    provides dev.oriel.internal.trace.Tracer with
            dev.oriel.ipc.journal.ChronicleTracer;
}
