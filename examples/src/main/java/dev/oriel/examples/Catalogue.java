package dev.oriel.examples;

import dev.oriel.examples.bfs.BreadthFirstSearch;
import dev.oriel.examples.cache.CacheClients;
import dev.oriel.examples.cg.ConjugateGradients;
import dev.oriel.examples.epochs.Epochs;
import dev.oriel.examples.flow.FlowRoundPlate;
import dev.oriel.examples.gateway.OrderGateway;
import dev.oriel.examples.hashtable.CountKeys;
import dev.oriel.examples.heat.HeatDiffusion;
import dev.oriel.examples.heat.Hybrid;
import dev.oriel.examples.market.MarketData;
import dev.oriel.examples.matrix.MatrixProduct;
import dev.oriel.examples.table.SharedTable;
import dev.oriel.launch.Launcher;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** The list of examples, and the main class of their ranks. */
public final class Catalogue {
    public static final List<Entry> ENTRIES = List.of(
            // One a line, in the order that users see.
            new Entry("halo", 4, HeatDiffusion::new, "Heat diffusion in 2-D, with one-sided halo exchange"),
            new Entry("hybrid", 4, Hybrid::new, "The same across hosts: Oriel inside each, Open MPI between them"),
            new Entry("flow", 2, FlowRoundPlate::new, "Lattice-Boltzmann flow round a plate, with checkpoints"),
            new Entry("cg", 2, ConjugateGradients::new, "Conjugate gradients on a sparse matrix, with ghosts"),
            new Entry("epochs", 4, Epochs::new, "Fence and post-start-complete-wait, for those who know MPI"),
            new Entry("hashtable", 4, CountKeys::new, "A lock-free hash table over all ranks"),
            new Entry("bfs", 4, BreadthFirstSearch::new, "Breadth-first search over a partitioned graph"),
            new Entry("matrix", 4, MatrixProduct::new, "A matrix product on global arrays, with a work counter"),
            new Entry("market", 2, MarketData::new, "A market-data book whose services are killed and restarted"),
            new Entry("gateway", 4, OrderGateway::new, "An order gateway that cancels the bids of a trader that dies"),
            new Entry("cache", 4, CacheClients::new, "A cache for the thread pools of several JVMs"),
            new Entry("table", 4, SharedTable::new, "One read-only table for all ranks, and the memory saved"));

    /** An example, with the number of ranks that it gets unless the user says otherwise. */
    public record Entry(String name, int defaultRanks, Function<Options, Example> constructor, String summary) {
        /** Returns a line for each of the example's options. */
        public List<String> help() {
            Options options = new Options(List.of());
            Example _ = constructor.apply(options);
            return options.help();
        }

        /**
         * Runs the example as a job, and returns its exit code.
         *
         * @param setup adjusts the launcher first
         * @throws UsageException before any rank starts
         */
        public int launch(int ranks, List<String> arguments, Consumer<Launcher> setup) throws Exception {
            Example example = create(arguments);
            Launcher launcher = Launcher.of(Catalogue.class.getName()).arguments(name);
            setup.accept(launcher.arguments(arguments.toArray(new String[0])));
            return example.launch(launcher, ranks);
        }

        private Example create(List<String> arguments) {
            Options options = new Options(arguments);
            Example example = constructor.apply(options);
            options.refuseUnread();
            return example;
        }
    }

    private Catalogue() {}

    /** Returns the example of that name, or throws a {@link UsageException} that lists the names. */
    public static Entry find(String name) {
        for (Entry entry : ENTRIES) {
            if (entry.name().equals(name)) {
                return entry;
            }
        }
        List<String> names = ENTRIES.stream().map(Entry::name).toList();
        throw new UsageException("There is no example '" + name + "'; there are " + String.join(", ", names));
    }

    /** Runs one rank of the example that the first argument names, under any launcher. */
    public static void main(String[] args) throws Exception {
        try {
            Entry entry = find(args.length == 0 ? "" : args[0]);
            List<String> arguments = List.of(args).subList(1, args.length);
            if (arguments.contains("--help")) {
                IO.println(entry.summary());
                entry.help().forEach(IO::println);
            } else {
                entry.create(arguments).run();
            }
        } catch (UsageException e) {
            System.err.println(e.getMessage());
            System.exit(2);
        }
    }
}
