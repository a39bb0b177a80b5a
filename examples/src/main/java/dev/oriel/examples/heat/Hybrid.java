package dev.oriel.examples.heat;

import dev.oriel.Communicator;
import dev.oriel.examples.Example;
import dev.oriel.examples.Options;
import dev.oriel.examples.Progress;
import dev.oriel.examples.UsageException;
import dev.oriel.launch.Launcher;
import java.io.IOException;
import java.util.List;

/**
 * Heat diffusion across hosts. Each host has a {@link Slab} of the plate. Its ranks exchange halos with Oriel, and its
 * leader, rank 0, exchanges the slab's outer rows with the other leaders by MPI. MPI reads and writes those rows in the
 * shared window, so the program copies nothing. At the end, each leader compares its slab bit for bit with a
 * one-process run.
 */
public final class Hybrid implements Example {
    private static final String RANKS_PROPERTY = "hybrid.ranks";

    private final Plate plate;
    private final int groups;

    public Hybrid(Options options) {
        plate = Plate.from(options);
        groups = options.integer("--groups", 2, 1, 256, "Hosts that each real host stands in for; 1 on a cluster");
    }

    /** The ranks have to be MPI's, so Oriel's launcher starts just one process, which runs {@code mpirun}. */
    @Override
    public int launch(Launcher launcher, int ranks) throws Exception {
        if (ranks < 1 || ranks > 256) {
            throw new UsageException("The number of ranks is " + ranks + ", but must be from 1 to 256");
        }
        int hosts = Math.min(groups, ranks);
        int leastRows = hosts * Math.ceilDiv(ranks, hosts);
        if (plate.rows() < leastRows) {
            throw new UsageException("The --grid has " + plate.rows() + " rows, but these ranks need " + leastRows);
        }
        if (!Mpirun.isInstalled()) {
            throw new UsageException("This example needs Open MPI's mpirun; on Debian: apt install openmpi-bin");
        }
        return Example.super.launch(launcher.jvmOptions("-D" + RANKS_PROPERTY + "=" + ranks), 1);
    }

    @Override
    public void run() throws IOException, InterruptedException {
        if (!Mpirun.startedThisProcess()) {
            String grid = "--grid=" + plate.rows() + "x" + plate.columns();
            List<String> arguments = List.of("hybrid", grid, "--steps=" + plate.steps(), "--groups=" + groups);
            System.exit(Mpirun.run(Integer.getInteger(RANKS_PROPERTY, groups), arguments));
        }
        Mpi world = Mpi.init();
        try (Communicator node = Communicator.node();
                Communicator host = node.split(node.rank() * groups / node.size(), node.rank())) {
            solve(world, host);
        }
        Mpi.finish(); // not after a failure, when it would wait for ranks that wait for this one
    }

    private void solve(Mpi world, Communicator host) {
        boolean isLeader = host.rank() == 0;
        Mpi leaders = world.split(isLeader ? 0 : 1);
        int index = (int) host.broadcastLong(0, leaders.rank());
        int hosts = (int) host.broadcastLong(0, leaders.size());
        int above = index > 0 ? index - 1 : Mpi.PROC_NULL;
        int below = index < hosts - 1 ? index + 1 : Mpi.PROC_NULL;
        boolean reports = isLeader && index == 0;
        if (reports) {
            System.out.printf(
                    "Heat diffusion: %d x %d cells, %,d steps; ranks: %d, hosts: %d%n",
                    plate.rows(), plate.columns(), plate.steps(), world.size(), hosts);
        }
        long firstRow = (long) plate.rows() * index / hosts;
        long endRow = plate.rows() * (index + 1L) / hosts;
        try (Slab slab = new Slab(host, plate, firstRow, endRow)) {
            Progress.run(plate.steps(), reports, step -> {
                int field = step % 2;
                slab.beginExchange(field);
                host.barrier(); // the outer rows are computed
                if (isLeader) {
                    leaders.sendReceive(slab.row(field, firstRow), above, slab.row(field, endRow), below);
                    leaders.sendReceive(slab.row(field, endRow - 1), below, slab.row(field, firstRow - 1), above);
                }
                host.barrier(); // the rows of the other hosts have come
                slab.finishExchangeAndStep(field);
            });
            host.barrier();
            if (isLeader) {
                slab.check();
                leaders.barrier(); // every host has passed
            }
        }
        if (reports) {
            plate.reportMatch();
        }
    }
}
