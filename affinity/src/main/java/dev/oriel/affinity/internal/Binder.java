package dev.oriel.affinity.internal;

import dev.oriel.affinity.Topology;
import dev.oriel.affinity.Topology.Cpu;
import dev.oriel.internal.launch.RankBinder;
import dev.oriel.launch.BindTo;
import java.util.BitSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The launcher's way into this module. */
public final class Binder implements RankBinder {
    /**
     * By default, pinned ranks share a cache, to communicate faster. Ranks that are bound to a node are spread out, to
     * use the cores and memory of all nodes.
     */
    @Override
    public Seating seat(BindTo unit, @Nullable String plan, int size) {
        Planner planner = new Planner(Topology.current());
        return unit == BindTo.CORE
                ? planner.onCores(Objects.requireNonNullElse(plan, Planner.COMPACT), size)
                : planner.onNodes(Objects.requireNonNullElse(plan, Planner.SCATTER), size);
    }

    @Override
    public void confine(String cpus) {
        Masks.confineAtLaunch(CpuList.parse(cpus));
    }

    @Override
    public String threadCpus() {
        return CpuList.format(Masks.ofThread());
    }

    @Override
    public String describe() {
        BitSet thread = Masks.ofThread();
        BitSet process = Masks.ofProcess();
        BitSet both = (BitSet) thread.clone();
        both.or(process);
        Topology topology = Sysfs.ofThisMachine().read(both);
        return thread.equals(process)
                ? "all threads on " + locate(process, topology)
                : "main thread on " + locate(thread, topology) + ", JVM threads on " + locate(process, topology);
    }

    private static String locate(BitSet cpus, Topology topology) {
        BitSet nodes = new BitSet();
        topology.cpus().stream()
                .filter(cpu -> cpus.get(cpu.id()))
                .map(Cpu::node)
                .forEach(nodes::set);
        return CpuList.name(cpus) + (nodes.cardinality() == 1 ? " (node " : " (nodes ") + CpuList.format(nodes) + ")";
    }
}
