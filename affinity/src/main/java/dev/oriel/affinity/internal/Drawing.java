package dev.oriel.affinity.internal;

import dev.oriel.affinity.Topology;
import dev.oriel.affinity.Topology.Cpu;
import dev.oriel.affinity.Topology.Node;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Draws a topology in ASCII: nodes, their sockets, the last-level caches of those, and a line for each core. */
public final class Drawing {
    private static final double GIB = 1L << 30;

    private record Branch(String label, List<Branch> children) {}

    private Drawing() {}

    public static String of(Topology topology) {
        List<Cpu> cpus = topology.cpus();
        Map<Integer, List<Cpu>> byNode = group(cpus, Cpu::node);
        List<Branch> nodes = topology.nodes().stream()
                .map(node -> node(node, byNode.getOrDefault(node.id(), List.of())))
                .toList();
        List<String> lines = new ArrayList<>();
        lines.add(count(nodes.size(), "node") + ", "
                + count(group(cpus, Cpu::socket).size(), "socket") + ", "
                + count(group(cpus, Cpu::core).size(), "core") + "; allowed: " + name(cpus));
        draw(nodes, "", lines);
        return String.join("\n", lines);
    }

    private static Branch node(Node node, List<Cpu> cpus) {
        String memory = node.memoryBytes() == 0
                ? "no memory"
                : String.format(Locale.ROOT, "%.1f GiB", node.memoryBytes() / GIB);
        return new Branch(
                "node " + node.id() + ": " + memory + (cpus.isEmpty() ? ", no allowed CPU" : ""),
                branches(cpus, Cpu::socket, Drawing::socket));
    }

    private static Branch socket(List<Cpu> cpus) {
        return new Branch("socket " + cpus.getFirst().socket(), branches(cpus, Cpu::cache, Drawing::cache));
    }

    private static Branch cache(List<Cpu> cpus) {
        return new Branch("last-level cache: " + name(cpus), branches(cpus, Cpu::core, Drawing::core));
    }

    private static Branch core(List<Cpu> cpus) {
        BitSet isolated = CpuList.of(cpus.stream().filter(Cpu::isolated).toList());
        String note = isolated.isEmpty() ? "" : " (isolated: " + CpuList.format(isolated) + ")";
        return new Branch("core " + cpus.getFirst().core() + ": " + name(cpus) + note, List.of());
    }

    private static List<Branch> branches(List<Cpu> cpus, Function<Cpu, Integer> key, Function<List<Cpu>, Branch> part) {
        return group(cpus, key).values().stream().map(part).toList();
    }

    private static Map<Integer, List<Cpu>> group(List<Cpu> cpus, Function<Cpu, Integer> key) {
        return cpus.stream().collect(Collectors.groupingBy(key, TreeMap::new, Collectors.toList()));
    }

    private static void draw(List<Branch> branches, String indent, List<String> lines) {
        for (int i = 0; i < branches.size(); i++) {
            boolean last = i == branches.size() - 1;
            lines.add(indent + (last ? "`- " : "+- ") + branches.get(i).label());
            draw(branches.get(i).children(), indent + (last ? "   " : "|  "), lines);
        }
    }

    private static String name(List<Cpu> cpus) {
        return CpuList.name(CpuList.of(cpus));
    }

    private static String count(int number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
