package dev.oriel.affinity.internal;

import dev.oriel.affinity.Topology;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes the sysfs tree of a machine that is not at hand. */
record MadeUpMachine(Path root) {
    /** Two sockets, each a node with two caches of two cores; CPU n + 8 is the sibling of CPU n. */
    MadeUpMachine twoSockets() {
        file("cpu/online", "0-15").file("node/online", "0-1");
        node(0, "0-3,8-11", 64).node(1, "4-7,12-15", 64);
        for (int core = 0; core < 8; core++) {
            int pair = core & ~1;
            core(core + "," + (core + 8), pair + "-" + (pair + 1) + "," + (pair + 8) + "-" + (pair + 9), core / 4);
        }
        return this;
    }

    MadeUpMachine node(int node, String cpus, long gib) {
        return file("node/node" + node + "/cpulist", cpus)
                .file("node/node" + node + "/meminfo", "Node " + node + " MemTotal:       " + (gib << 20) + " kB");
    }

    MadeUpMachine core(String cpus, String cacheSharers, int socket) {
        for (int cpu : CpuList.inOrder(cpus)) {
            file("cpu/cpu" + cpu + "/topology/thread_siblings_list", cpus);
            file("cpu/cpu" + cpu + "/topology/physical_package_id", Integer.toString(socket));
            file("cpu/cpu" + cpu + "/cache/index0/shared_cpu_list", cpus);
            file("cpu/cpu" + cpu + "/cache/index1/shared_cpu_list", cacheSharers);
        }
        return this;
    }

    MadeUpMachine file(String name, String line) {
        try {
            Files.createDirectories(root.resolve(name).getParent());
            Files.writeString(root.resolve(name), line + "\n");
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Topology allowing(String cpus) {
        return new Sysfs(root).read(CpuList.parse(cpus));
    }
}
