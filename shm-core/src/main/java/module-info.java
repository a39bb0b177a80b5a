/** One-sided communication between JVM processes on one Linux host. Start at {@link dev.oriel}. */
module dev.oriel {
    requires static transitive org.jspecify;
    requires static jdk.compiler;

    exports dev.oriel;
    exports dev.oriel.array;
    exports dev.oriel.launch;
}
