/** One-sided communication between JVM processes on one Linux host. Start at {@link dev.oriel}. */
@SuppressWarnings("module") // the modules that the qualified export names are built after this one
module dev.oriel {
    requires static transitive org.jspecify;
    requires static jdk.compiler;

    exports dev.oriel;
    exports dev.oriel.array;
    exports dev.oriel.halo;
    exports dev.oriel.launch;
    exports dev.oriel.internal.spi to
            dev.oriel.affinity,
            dev.oriel.ipc;

    uses dev.oriel.internal.spi.RankBinder;
    uses dev.oriel.internal.spi.Tracer;
}
