package dev.oriel.affinity.internal;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.affinity.Topology;
import dev.oriel.affinity.Topology.Cpu;
import dev.oriel.internal.launch.RankBinder.Seat;
import dev.oriel.internal.launch.RankBinder.Seating;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Chooses CPUs for ranks. It only computes, so it can be tried on any machine's topology. */
public final class Planner {
    static final String COMPACT = "compact";
    static final String SCATTER = "scatter";

    private static final Comparator<Cpu> NEIGHBOURS_TOGETHER = Comparator.comparingInt(Cpu::node)
            .thenComparingInt(Cpu::socket)
            .thenComparingInt(Cpu::cache)
            .thenComparingInt(Cpu::core)
            .thenComparingInt(Cpu::id);

    private final Topology topology;

    public Planner(Topology topology) {
        this.topology = topology;
    }

    /** See {@link Topology#plan}. */
    public List<Cpu> choose(String plan, int count) {
        return choose(plan, count, topology.cpus());
    }

    /** Gives each rank's main thread a CPU, and its other threads the CPUs of the same node. */
    Seating onCores(String plan, int size) {
        List<Cpu> chosen = choose(plan, size);
        List<Seat> seats = new ArrayList<>();
        for (Cpu cpu : chosen) {
            List<Cpu> near = scheduled(nodeOf(cpu));
            boolean hasRoom = near.stream().anyMatch(other -> !other.isolated() && !other.equals(cpu));
            seats.add(new Seat(format(hasRoom ? near : scheduled(topology.cpus())), Integer.toString(cpu.id())));
        }
        return new Seating(seats, sharing(chosen, isAutomatic(plan)));
    }

    /** Gives each rank the node of the CPU that the plan has for it. */
    Seating onNodes(String plan, int size) {
        List<Seat> seats = choose(plan, size, scheduled(topology.cpus())).stream()
                .map(cpu -> new Seat(format(scheduled(nodeOf(cpu))), null))
                .toList();
        return new Seating(seats, null);
    }

    private List<Cpu> choose(String plan, int count, List<Cpu> candidates) {
        if (count < 0) {
            throw new RmaException(ErrorClass.COUNT, "Cannot choose " + count + " CPUs: the least is 0");
        }
        if (candidates.isEmpty()) {
            throw new RmaException(ErrorClass.ARG, "The topology has no CPU to choose");
        }
        List<Cpu> order = isAutomatic(plan)
                ? order(candidates, plan.equalsIgnoreCase(SCATTER))
                : CpuList.inOrder(plan).stream().map(this::find).toList();
        return IntStream.range(0, count)
                .mapToObj(i -> order.get(i % order.size()))
                .toList();
    }

    private static boolean isAutomatic(String plan) {
        return plan.equalsIgnoreCase(COMPACT) || plan.equalsIgnoreCase(SCATTER);
    }

    /** Each sort is stable, so the later ones take precedence and the earlier ones break their ties. */
    private List<Cpu> order(List<Cpu> candidates, boolean scatter) {
        List<Cpu> cpus = new ArrayList<>(candidates);
        cpus.sort(Comparator.comparing((Cpu cpu) -> !cpu.isolated())
                .thenComparing(cpu -> !hasMemory(cpu.node()))
                .thenComparing(NEIGHBOURS_TOGETHER));
        Map<Cpu, Integer> threadInCore = turns(cpus, Cpu::core);
        Comparator<Cpu> bestFirst = Comparator.<Cpu, Integer>comparing(threadInCore::get)
                .thenComparing(cpu -> !cpu.isolated())
                .thenComparing(cpu -> !hasMemory(cpu.node()));
        cpus.sort(bestFirst);
        if (scatter) {
            cpus.sort(bestFirst.thenComparing(turns(cpus, cpu -> List.of(cpu.node(), cpu.cache()))::get));
            cpus.sort(bestFirst.thenComparing(turns(cpus, Cpu::node)::get).thenComparingInt(Cpu::node));
        }
        return cpus;
    }

    /** Returns, for each CPU, how many of its group come before it. */
    private static Map<Cpu, Integer> turns(List<Cpu> cpus, Function<Cpu, Object> group) {
        Map<Object, Integer> seen = new HashMap<>();
        Map<Cpu, Integer> turns = new HashMap<>();
        cpus.forEach(cpu -> turns.put(cpu, seen.merge(group.apply(cpu), 1, Integer::sum) - 1));
        return turns;
    }

    private boolean hasMemory(int node) {
        return topology.nodes().stream().anyMatch(known -> known.id() == node && known.memoryBytes() > 0);
    }

    private Cpu find(int id) {
        return topology.cpus().stream()
                .filter(cpu -> cpu.id() == id)
                .findFirst()
                .orElseThrow(() -> new RmaException(
                        ErrorClass.ARG,
                        "The list names CPU " + id + ", but this process may use only "
                                + CpuList.name(CpuList.of(topology.cpus()))));
    }

    private List<Cpu> nodeOf(Cpu cpu) {
        return topology.cpus().stream()
                .filter(other -> other.node() == cpu.node())
                .toList();
    }

    /** Leaves out isolated CPUs, on which the scheduler does not spread threads, unless there are no others. */
    private static List<Cpu> scheduled(List<Cpu> cpus) {
        List<Cpu> ordinary = cpus.stream().filter(cpu -> !cpu.isolated()).toList();
        return ordinary.isEmpty() ? cpus : ordinary;
    }

    private static String format(List<Cpu> cpus) {
        return CpuList.format(CpuList.of(cpus));
    }

    /** Sharing a core is reported only for an automatic plan: a user who lists two threads of one core means it. */
    private static @Nullable String sharing(List<Cpu> chosen, boolean automatic) {
        String cpus = sharing(chosen.stream().map(Cpu::id).toList(), "CPU");
        return cpus != null || !automatic
                ? cpus
                : sharing(chosen.stream().map(Cpu::core).toList(), "core");
    }

    private static @Nullable String sharing(List<Integer> places, String unit) {
        long distinct = places.stream().distinct().count();
        for (int rank = 0; rank < places.size(); rank++) {
            int first = places.indexOf(places.get(rank));
            if (first < rank) {
                long further = places.size() - distinct - 1;
                return places.size() + " ranks are bound to " + distinct + " " + unit + (distinct == 1 ? "" : "s")
                        + ": rank " + rank + " shares " + unit + " " + places.get(rank) + " with rank " + first
                        + (further == 0 ? "" : ", and " + further + " more must share too");
            }
        }
        return null;
    }
}
