package dev.oriel.launch;

/** What a launcher binds (pins) each rank to. All but {@link #NONE} need {@code oriel-affinity} on the class path. */
public enum BindTo {
    /** The main thread gets one CPU. The JVM's own threads get all of that CPU's NUMA node. */
    CORE,
    /** The whole process stays on one NUMA node. On a machine with one node this does nothing. */
    NUMA,
    /** The kernel decides. */
    NONE
}
