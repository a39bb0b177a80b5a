package dev.oriel.examples.epochs;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.oriel.Communicator;
import dev.oriel.Group;
import dev.oriel.Window;
import dev.oriel.examples.Example;
import dev.oriel.examples.Options;
import java.util.function.LongConsumer;

/** Passes numbers round a ring of ranks, first between fences and then with PSCW. The comments name MPI's calls. */
public final class Epochs implements Example {
    private final int rounds;

    public Epochs(Options options) {
        rounds = options.integer("--rounds", 20_000, 1, Integer.MAX_VALUE, "How often each number is passed on");
    }

    @Override
    public void run() {
        try (Communicator world = Communicator.world(); // MPI_Init, MPI_COMM_WORLD
                Window window = Window.allocate(world, Long.BYTES, Long.BYTES)) { // MPI_Win_allocate
            int right = (world.rank() + 1) % world.size();
            Group targets = Group.of(right);
            Group origins = Group.of(Math.floorMod(world.rank() - 1, world.size()));

            passRound(window, "fence", number -> {
                window.fence(); // MPI_Win_fence: every rank waits for every other
                window.putLong(right, 0, number); // MPI_Put
                window.fence();
            });
            passRound(window, "PSCW", number -> {
                window.post(origins); // MPI_Win_post: only neighbours wait for each other
                window.start(targets); // MPI_Win_start
                window.putLong(right, 0, number);
                window.complete(); // MPI_Win_complete
                window.await(); // MPI_Win_wait
            });
            window.free(); // MPI_Win_free
        }
    }

    /** Each rank starts with its own number, and adds one to whatever it passes on. */
    private void passRound(Window window, String name, LongConsumer passOn) {
        Communicator world = window.communicator();
        long number = world.rank();
        long startNs = System.nanoTime();
        for (int round = 0; round < rounds; round++) {
            passOn.accept(number + 1);
            number = window.local().get(JAVA_LONG, 0);
        }
        double micros = (System.nanoTime() - startNs) / 1e3 / rounds;
        long expected = (long) Math.floorMod(world.rank() - rounds, world.size()) + rounds;
        if (number != expected) {
            throw new IllegalStateException(name + ": rank " + world.rank() + " has " + number + ", not " + expected);
        }
        world.barrier();
        if (world.rank() == 0) {
            System.out.printf("%s: every number arrived after %d rounds of %.2f us%n", name, rounds, micros);
        }
    }
}
