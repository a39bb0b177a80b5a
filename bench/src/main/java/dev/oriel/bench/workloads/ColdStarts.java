package dev.oriel.bench.workloads;

import dev.oriel.Communicator;
import dev.oriel.jmh.Workload;

/** The program of the rows that start a job of their own. Its arguments are the work and the number of steps. */
public final class ColdStarts {
    private ColdStarts() {}

    /** Prints how many nanoseconds the steps took. */
    static void main(String[] args) {
        int steps = Integer.parseInt(args[1]);
        try (Communicator world = Communicator.world();
                Workload work = Rig.build(world, rig -> work(args[0], rig))) {
            world.barrier();
            long start = System.nanoTime();
            work.run(steps);
            world.barrier();
            if (world.rank() == 0) {
                System.out.println(System.nanoTime() - start);
            }
        }
    }

    /** Does not ask {@code Rows}, whose own start would be timed or would keep the compiler busy. */
    private static Workload work(String name, Rig rig) {
        return switch (name) {
            case "barrier" -> Exchanges.barrier(rig);
            case "fence" -> Exchanges.fence(rig);
            case "pscw" -> Exchanges.pscw(rig);
            case "allreduce" -> CollectiveCalls.ALLREDUCE.on(rig, Double.BYTES, false);
            case "channel" -> Channels.roundTrip(rig);
            case "lattice_step" -> Solvers.lattice(rig, Solvers.COLD_SIDE);
            default -> throw new IllegalArgumentException("There is no work called " + name);
        };
    }
}
