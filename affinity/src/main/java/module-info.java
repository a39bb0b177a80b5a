/** CPU and NUMA topology, pinning and page placement. Start at {@link dev.oriel.affinity}. */
module dev.oriel.affinity {
    requires transitive dev.oriel;
    requires affinity;

    exports dev.oriel.affinity;

    provides dev.oriel.internal.launch.RankBinder with
            dev.oriel.affinity.internal.Binder;
}
