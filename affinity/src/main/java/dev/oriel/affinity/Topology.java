package dev.oriel.affinity;

import dev.oriel.affinity.internal.Drawing;
import dev.oriel.affinity.internal.Masks;
import dev.oriel.affinity.internal.Planner;
import dev.oriel.affinity.internal.Sysfs;
import java.util.List;

/**
 * The part of a machine that a process may use.
 *
 * @param cpus the CPUs that are online and allowed, by rising number
 * @param nodes all NUMA nodes, by rising number, with or without allowed CPUs
 */
public record Topology(List<Cpu> cpus, List<Node> nodes) {
    /**
     * One hardware thread. A core or a cache is identified by the lowest CPU number in it, which is unique on the
     * machine.
     *
     * @param id the kernel's number for it
     * @param core its physical core
     * @param cache its last-level cache
     * @param socket its processor package
     * @param node its NUMA node
     * @param isolated whether the scheduler keeps other work off it ({@code isolcpus})
     */
    public record Cpu(int id, int core, int cache, int socket, int node, boolean isolated) {}

    /**
     * One NUMA node.
     *
     * @param id the kernel's number for it
     * @param memoryBytes its memory; zero if it has none, or if the kernel knows nothing of NUMA
     */
    public record Node(int id, long memoryBytes) {}

    /** Creates a topology from copies of the lists. */
    public Topology {
        cpus = List.copyOf(cpus);
        nodes = List.copyOf(nodes);
    }

    /**
     * Reads this machine's topology, restricted to what the process's cpuset and {@code taskset} allow. Pinning a
     * thread does not change it.
     *
     * @throws dev.oriel.RmaException of class {@code IO} if {@code /proc} or {@code /sys} cannot be read
     */
    public static Topology current() {
        return Sysfs.ofThisMachine().read(Masks.ofProcess());
    }

    /**
     * Chooses a CPU for each of {@code count} threads or ranks. When the plan runs out of CPUs it starts again.
     *
     * <p>{@code "compact"} fills a cache, then a node, then the next. {@code "scatter"} takes turns among the nodes,
     * and among the caches of each. Both use every core before a second thread of any, isolated cores first and those
     * on nodes without memory last. A list such as {@code "4-7,2"} is followed in its order.
     *
     * @throws dev.oriel.RmaException of class {@code ARG} if the plan is none of these or names a CPU that is not in
     *     this topology, or {@code COUNT} if the count is negative
     */
    public List<Cpu> plan(String plan, int count) {
        return new Planner(this).choose(plan, count);
    }

    /** Draws the topology as a tree, on several lines. */
    @Override
    public String toString() {
        return Drawing.of(this);
    }
}
