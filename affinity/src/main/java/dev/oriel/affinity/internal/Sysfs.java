package dev.oriel.affinity.internal;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.affinity.Topology;
import dev.oriel.affinity.Topology.Cpu;
import dev.oriel.affinity.Topology.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a topology from a tree like {@code /sys/devices/system}. Sandboxes and small kernels leave parts of it out;
 * what is missing is taken to be one node, one socket, one cache and one thread to a core.
 */
public final class Sysfs {
    private static final Pattern MEMORY_KIB = Pattern.compile("MemTotal:\\s*(\\d+)");

    private final Path root;

    Sysfs(Path root) {
        this.root = root;
    }

    public static Sysfs ofThisMachine() {
        return new Sysfs(Path.of("/sys/devices/system"));
    }

    public Topology read(BitSet allowed) {
        List<Node> nodes = new ArrayList<>();
        Map<Integer, Integer> nodeOfCpu = new HashMap<>();
        set("node/online").stream().forEach(node -> {
            Matcher memory = MEMORY_KIB.matcher(text("node/node" + node + "/meminfo"));
            nodes.add(new Node(node, memory.find() ? Long.parseLong(memory.group(1)) * 1024 : 0));
            set("node/node" + node + "/cpulist").stream().forEach(cpu -> nodeOfCpu.put(cpu, node));
        });
        if (nodes.isEmpty()) {
            nodes.add(new Node(0, 0));
        }
        int firstNode = nodes.getFirst().id();
        BitSet online = set("cpu/online");
        BitSet isolated = set("cpu/isolated");
        List<Cpu> cpus = allowed.stream()
                .filter(id -> online.isEmpty() || online.get(id))
                .mapToObj(id -> cpu(id, nodeOfCpu.getOrDefault(id, firstNode), isolated.get(id)))
                .toList();
        return new Topology(cpus, nodes);
    }

    private Cpu cpu(int id, int node, boolean isolated) {
        String folder = "cpu/cpu" + id;
        BitSet siblings = set(folder + "/topology/thread_siblings_list");
        String socket = text(folder + "/topology/physical_package_id"); // -1 where the firmware does not say
        return new Cpu(
                id,
                siblings.isEmpty() ? id : siblings.nextSetBit(0),
                lastLevelCache(folder),
                socket.isEmpty() ? 0 : Math.max(0, Integer.parseInt(socket)),
                node,
                isolated);
    }

    /** The kernel lists a CPU's caches from the nearest to the farthest. */
    private int lastLevelCache(String folder) {
        int lowestCpu = 0;
        for (int index = 0; ; index++) {
            BitSet sharers = set(folder + "/cache/index" + index + "/shared_cpu_list");
            if (sharers.isEmpty()) {
                return lowestCpu;
            }
            lowestCpu = sharers.nextSetBit(0);
        }
    }

    private BitSet set(String file) {
        return CpuList.parse(text(file));
    }

    private String text(String file) {
        try {
            return Files.readString(root.resolve(file)).trim(); // some kernels end a list with a NUL
        } catch (NoSuchFileException _) {
            return "";
        } catch (IOException e) {
            throw new RmaException(ErrorClass.IO, "Cannot read the topology: " + e, e);
        }
    }
}
