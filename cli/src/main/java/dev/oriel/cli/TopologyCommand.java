package dev.oriel.cli;

import dev.oriel.affinity.Topology;
import picocli.CommandLine.Command;

@Command(name = "topology", description = "Draw the NUMA nodes, caches and cores that ranks may use.")
final class TopologyCommand implements Runnable {
    @Override
    public void run() {
        System.out.println(Topology.current());
    }
}
