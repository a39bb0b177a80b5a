/** One-sided communication between JVM processes on one Linux host. Start at {@link dev.oriel}. */
@SuppressWarnings("module") // the modules that the qualified exports name are built after this one
module dev.oriel {
    requires static transitive org.jspecify;
    requires static jdk.compiler;
    requires static jdk.jfr;

    exports dev.oriel;
    exports dev.oriel.array;
    exports dev.oriel.halo;
    exports dev.oriel.launch;
    exports dev.oriel.internal.spi to
            dev.oriel.affinity,
            dev.oriel.ipc;
    exports dev.oriel.internal.launch to
            dev.oriel.affinity;
    exports dev.oriel.internal.kernel to
            dev.oriel.ipc;
    exports dev.oriel.internal.inspect to
            dev.oriel.ipc;
    exports dev.oriel.internal.config to
            dev.oriel.ipc;
    exports dev.oriel.internal.memory to
            dev.oriel.affinity,
            dev.oriel.ipc;
    exports dev.oriel.internal.job to
            dev.oriel.ipc;
    exports dev.oriel.internal.sys to
            dev.oriel.ipc,
            dev.oriel.stencil;
    exports dev.oriel.internal.wait to
            dev.oriel.ipc;
    exports dev.oriel.internal.window to
            dev.oriel.ipc;
    exports dev.oriel.internal.trace to
            dev.oriel.ipc;

    uses dev.oriel.internal.launch.RankBinder;
    uses dev.oriel.internal.trace.Tracer;
}
