package dev.oriel.examples.table;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.oriel.Communicator;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.examples.Example;
import dev.oriel.examples.Options;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * One rank loads a table of prices, sorted by product, and all ranks search it where it lies. Then each takes a private
 * copy, as separate JVMs usually do, and the kernel says what each way costs.
 */
public final class SharedTable implements Example {
    private static final int LOADER = 0;
    private static final long MIB = 1 << 20;
    private static final long PRODUCT = 0;
    private static final long PRICE = Long.BYTES;
    private static final long ROW_BYTES = 2 * Long.BYTES;
    private static final long NO_PRICE = -1;

    /** Rows between two lookups: few enough that every rank touches every page. */
    private static final long LOOKUP_STRIDE = 61;

    private final long bytes;

    public SharedTable(Options options) {
        bytes = MIB * options.integer("--mib", 48, 1, 1 << 20, "The table's size; each rank also makes a copy");
    }

    @Override
    public void run() throws IOException {
        try (Communicator world = Communicator.world();
                Window window = Window.allocateShared(world, world.rank() == LOADER ? bytes : 0, 1);
                Arena arena = Arena.ofConfined()) {
            if (world.rank() == LOADER) {
                load(window.local());
            }
            window.fence(); // the only synchronisation that the table ever needs
            MemorySegment table = window.sharedQuery(LOADER).asReadOnly();
            long lookups = world.allReduceLong(checkLookups(table, world.rank()), Op.SUM);

            long shared = world.allReduceLong(ProportionalSetSize.of(table), Op.SUM);
            long before = ProportionalSetSize.ofProcess();
            arena.allocate(bytes).copyFrom(table);
            long copies = world.allReduceLong(ProportionalSetSize.ofProcess() - before, Op.SUM);

            if (world.rank() == 0) {
                System.out.printf("%d lookups in %d rows, and every answer was right%n", lookups, bytes / ROW_BYTES);
                System.out.println("Memory (PSS), summed over the ranks:");
                System.out.printf("  one shared table %8d MiB%n", mebibytes(shared));
                System.out.printf("  a copy for each  %8d MiB%n", mebibytes(copies));
                System.out.printf("  saved            %8d MiB%n", mebibytes(copies) - mebibytes(shared));
            }
        }
    }

    private static void load(MemorySegment table) {
        for (long row = 0; row < table.byteSize() / ROW_BYTES; row++) {
            table.set(JAVA_LONG, row * ROW_BYTES + PRODUCT, productIn(row));
            table.set(JAVA_LONG, row * ROW_BYTES + PRICE, priceIn(row));
        }
    }

    /** A binary search, straight on the shared pages: no call to Oriel, and no copy. */
    private static long priceOf(MemorySegment table, long product) {
        long low = 0;
        long high = table.byteSize() / ROW_BYTES;
        while (low < high) {
            long middle = (low + high) >>> 1;
            long found = table.get(JAVA_LONG, middle * ROW_BYTES + PRODUCT);
            if (found == product) {
                return table.get(JAVA_LONG, middle * ROW_BYTES + PRICE);
            } else if (found < product) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return NO_PRICE;
    }

    /** Looks up products that are there and products that are not, and returns how many. */
    private static long checkLookups(MemorySegment table, int rank) {
        long lookups = 0;
        for (long row = rank % LOOKUP_STRIDE; row < table.byteSize() / ROW_BYTES; row += LOOKUP_STRIDE) {
            if (priceOf(table, productIn(row)) != priceIn(row) || priceOf(table, productIn(row) + 1) != NO_PRICE) {
                throw new IllegalStateException("Rank " + rank + " found a wrong price at row " + row);
            }
            lookups += 2;
        }
        return lookups;
    }

    /** Product numbers rise, with uneven gaps of at least two. */
    private static long productIn(long row) {
        return 10 * row + row % 7;
    }

    private static long priceIn(long row) {
        return 99 + row * 7_919 % 100_000;
    }

    private static long mebibytes(long bytes) {
        return Math.round((double) bytes / MIB);
    }
}
