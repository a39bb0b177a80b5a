package dev.oriel.bench;

import static dev.oriel.bench.workloads.CollectiveCalls.ALLGATHER;
import static dev.oriel.bench.workloads.CollectiveCalls.ALLREDUCE;
import static dev.oriel.bench.workloads.CollectiveCalls.ALLTOALL;
import static dev.oriel.bench.workloads.Row.Cast.CROWD;
import static dev.oriel.bench.workloads.Row.Cast.FIRST_CALLS;
import static dev.oriel.bench.workloads.Row.Cast.PAIR;
import static dev.oriel.bench.workloads.Row.Cast.ROUND_TRIP;
import static dev.oriel.bench.workloads.Row.Cast.SLOWEST_JVM;
import static dev.oriel.bench.workloads.Row.Cast.SOLO;
import static dev.oriel.bench.workloads.Row.Cast.WHOLE_PROGRAM;

import dev.oriel.LockType;
import dev.oriel.bench.peers.AeronIpc;
import dev.oriel.bench.peers.ChronicleMaps;
import dev.oriel.bench.peers.Hardware;
import dev.oriel.bench.workloads.Buffers;
import dev.oriel.bench.workloads.Channels;
import dev.oriel.bench.workloads.CollectiveCalls;
import dev.oriel.bench.workloads.Exchanges;
import dev.oriel.bench.workloads.Halos;
import dev.oriel.bench.workloads.HandWrittenLoops;
import dev.oriel.bench.workloads.Maps;
import dev.oriel.bench.workloads.OneSided;
import dev.oriel.bench.workloads.Rig;
import dev.oriel.bench.workloads.Row;
import dev.oriel.bench.workloads.Row.Cast;
import dev.oriel.bench.workloads.Row.JvmRival;
import dev.oriel.bench.workloads.Row.Launch;
import dev.oriel.bench.workloads.Row.MpiRival;
import dev.oriel.bench.workloads.Row.Rival;
import dev.oriel.bench.workloads.Row.Section;
import dev.oriel.bench.workloads.Services;
import dev.oriel.bench.workloads.Solvers;
import dev.oriel.bench.workloads.Sweep;
import dev.oriel.bench.workloads.ThreadLocks;
import dev.oriel.jmh.Workload;
import dev.oriel.jmh.internal.Units;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Everything that is timed, with its target. */
final class Rows {
    private static final long KIB = 1024;
    private static final long MIB = KIB * KIB;
    private static final int CROWD_RANKS = 8;
    private static final int STARTS = 5;
    private static final int MILLION = 1_000_000;

    private final List<Row> rows = new ArrayList<>();

    private Rows() {}

    static List<Row> all() {
        Rows all = new Rows();
        all.transfers();
        all.atomics();
        all.epochs();
        all.collectives();
        all.threadLocks();
        all.channels();
        all.maps();
        all.halos();
        all.solvers();
        all.starts();
        all.memory();
        all.sweeps();
        all.scaling();
        return List.copyOf(all.rows);
    }

    static Row named(String name) {
        return all().stream().filter(row -> row.name().equals(name)).findAny().orElseThrow();
    }

    private void transfers() {
        Rival store = new JvmRival("store and fence", Hardware::storeAndFence, 2.0);
        add("put-8b", "put, 8 B", 8, SOLO, OneSided::putLong, mpi("put", 0.33), store);
        add("get-8b", "get, 8 B", 8, SOLO, OneSided::getLong, mpi("get", 0.33));
        add("put-segment", "put, 8 B from a segment", 8, SOLO, put(8), mpi("put", 0.33));
        add("get-segment", "get, 8 B into a segment", 8, SOLO, rig -> OneSided.get(rig, 8), mpi("get", 0.33));
        add("put-256b", "put, 256 B", 256, SOLO, put(256), mpi("put", 0.8));
        add("get-256b", "get, 256 B", 256, SOLO, rig -> OneSided.get(rig, 256), mpi("get", 0.8));
        add(
                "get-indexed",
                "get, 10,000 indexed doubles",
                doubles(OneSided.INDICES),
                SOLO,
                OneSided::indexedGet,
                mpi("indexed_get", 0.5));
        add("put-burst", "64 puts of 8 B, one flush", 512, SOLO, OneSided::burst, mpi("burst", 0.15));
        add("put-4k", "put, 4 KiB", 4 * KIB, SOLO, put(4 * KIB), mpi("put", 1.0));
        Function<Rig, Workload> fromHeap = rig -> OneSided.put(rig, MemorySegment.ofArray(new double[512]));
        add("put-heap", "put, 4 KiB from a double[]", 4 * KIB, SOLO, fromHeap, mpi("put", null));
        Rival memmove = new JvmRival("memmove", rig -> Hardware.memmove(rig, MIB), 1.05);
        add("put-1m", "put, 1 MiB", MIB, SOLO, put(MIB), mpi("put", 1.05), memmove);
        add("put-64m", "put, 64 MiB", 64 * MIB, SOLO, put(64 * MIB), mpi("put", 1.05));
        add("put-column", "put, 256 doubles at stride 258", 2 * KIB, SOLO, OneSided::column, mpi("column", 0.5));
    }

    private void atomics() {
        Rival add = new JvmRival("locked add", Hardware::lockedAdd, null);
        add("fetch-add", "fetch-and-add", 0, SOLO, OneSided::fetchAndAdd, mpi("fetch_add", 0.4), add);
        add("cas", "compare-and-swap", 0, SOLO, OneSided::compareAndSwap, mpi("cas", 0.4));
        add("sum-8b", "sum of 1 double", 8, SOLO, rig -> OneSided.sum(rig, 8), mpi("sum", 0.8));
        add("sum-256b", "sum of 32 doubles", 256, SOLO, rig -> OneSided.sum(rig, 256), mpi("sum", 0.8));
        add(
                "sum-indexed",
                "sum of 10,000 indexed doubles",
                doubles(OneSided.INDICES),
                SOLO,
                OneSided::indexedSum,
                mpi("indexed_sum", 0.5));
        add("sum-1k", "sum of 1,024 doubles", 8 * KIB, SOLO, rig -> OneSided.sum(rig, 8 * KIB), mpi("sum", 0.8));
        add("sum-128k", "sum of 131,072 doubles", MIB, SOLO, rig -> OneSided.sum(rig, MIB), mpi("sum", 1.0));
    }

    private void epochs() {
        Function<Rig, Workload> shared = rig -> OneSided.lock(rig, LockType.SHARED);
        add("lock-exclusive", "exclusive lock, put, unlock", 0, SOLO, Rows::lock, mpi("lock", 0.5));
        add("lock-shared", "shared lock, put, unlock", 0, SOLO, shared, mpi("lock_shared", null));
        add("lock-contended", "exclusive lock, 2 ranks contend", 0, PAIR, Rows::lock, mpi("lock", null));
        add("pscw", "PSCW exchange of 8 B", 0, ROUND_TRIP, Exchanges::pscw, mpi("pscw", 0.65));
        add("fence", "put and fence", 0, ROUND_TRIP, Exchanges::fence, mpi("fence", 0.6));
        Rival line = new JvmRival("cache line", Hardware::lineRoundTrip, null);
        add("signal", "signal round trip", 0, ROUND_TRIP, Exchanges::signalRoundTrip, line);
        add("crowd-fence", "8 unpinned ranks: put and fence", 0, CROWD, Exchanges::fence, mpi("fence", 0.6));
        add("crowd-lock", "8 unpinned ranks: contended lock", 0, CROWD, Rows::lock, mpi("lock", 0.25));
    }

    private void collectives() {
        collective(ALLREDUCE, 8, false, 0.6);
        collective(ALLREDUCE, 64, false, 0.8);
        collective(ALLREDUCE, 8 * KIB, false, 0.6);
        for (boolean shareable : new boolean[] {false, true}) {
            for (CollectiveCalls call : CollectiveCalls.values()) {
                boolean blocks = call == ALLGATHER || call == ALLTOALL;
                double target = shareable ? 0.6 : blocks ? 1.0 : 0.9;
                collective(call, blocks ? 256 * KIB : MIB, shareable, target);
                collective(call, blocks ? 8 * MIB : 16 * MIB, shareable, target);
            }
        }
        Function<Rig, Workload> crowd = rig -> ALLREDUCE.on(rig, MIB, false);
        add("crowd-allreduce", "8 unpinned ranks: allreduce, 1 MiB", MIB, CROWD, crowd, mpi("allreduce", 0.7));
    }

    private void collective(CollectiveCalls call, long bytes, boolean shareable, double target) {
        String work = call.name().toLowerCase(Locale.ROOT);
        String size = bytes < KIB ? bytes + "b" : bytes < MIB ? bytes / KIB + "k" : bytes / MIB + "m";
        add(
                work + (shareable ? "-shared-" : "-") + size,
                work + ", " + Units.bytes(bytes) + (shareable ? " from the allocator" : ""),
                bytes,
                PAIR,
                rig -> call.on(rig, bytes, shareable),
                mpi(work, target));
    }

    private void threadLocks() {
        for (boolean writes : new boolean[] {true, false}) {
            Function<ReadWriteLock, Workload> use =
                    lock -> ThreadLocks.lockAndUnlock(writes ? lock.writeLock() : lock.readLock());
            Rival jdk = new JvmRival("ReentrantReadWriteLock", _ -> use.apply(new ReentrantReadWriteLock()), null);
            String kind = writes ? "write" : "read";
            add("sharedlock-" + kind, "SharedLock, " + kind, 0, SOLO, use.compose(ThreadLocks::shared), jdk);
        }
    }

    /** Lambdas and not method references, which would load Aeron's classes in JVMs that do not have them. */
    @SuppressWarnings("UnnecessaryLambda")
    private void channels() {
        Rival trip = new JvmRival(JvmRival.AERON, rig -> AeronIpc.roundTrip(rig), 0.8);
        Rival line = new JvmRival("cache line", Hardware::lineRoundTrip, 1.5);
        add("channel-trip", "channel round trip, 32 B", 0, ROUND_TRIP, Channels::roundTrip, trip, line);
        Function<Rig, Workload> aeron = rig -> AeronIpc.stream(rig);
        long bytes = Channels.MESSAGE_BYTES;
        Rival stream = new JvmRival(JvmRival.AERON, aeron, 0.5);
        add("channel-stream", "channel stream, per 32 B message", bytes, PAIR, Channels::stream, stream);
        List<Rival> fanOut = List.of(new JvmRival(JvmRival.AERON, aeron, 1.0));
        add("fan-out-1", "fan-out to one, per 32 B message", bytes, PAIR, Channels::fanOut, fanOut.getFirst());
        String three = "fan-out to three, unpinned";
        rows.add(new Row(Section.MAIN, "fan-out-3", three, "", bytes, CROWD, 4, Channels::fanOut, fanOut, null));

        Rival plain = new JvmRival("plain channel", Channels::roundTrip, 1.3);
        add("session-trip", "request and reply, 200 idle sessions", 0, ROUND_TRIP, Services::requestAndReply, plain);
        Rival one = new JvmRival("1 absent sender", rig -> Services.emptyPoll(rig, 1), 2.0);
        add("empty-poll", "empty poll, 254 absent senders", 0, SOLO, rig -> Services.emptyPoll(rig, 254), one);
    }

    private void maps() {
        for (int entries : new int[] {10_000, MILLION}) {
            String size = entries == MILLION ? "1m" : "10k";
            String among = entries == MILLION ? ", a million entries" : ", 10,000 entries";
            double target = entries == MILLION ? 0.7 : 0.5;
            map(
                    "map-get-" + size,
                    "map get" + among,
                    SOLO,
                    (rig, maker) -> Maps.access(rig, maker, entries, 100, false),
                    target);
            map(
                    "map-put-" + size,
                    "map put" + among,
                    SOLO,
                    (rig, maker) -> Maps.access(rig, maker, entries, 0, false),
                    target);
        }
        map(
                "map-mixed",
                "2 ranks, 90% gets, 10,000 entries",
                PAIR,
                (rig, maker) -> Maps.access(rig, maker, 10_000, 90, true),
                0.6);
        map("map-fill", "filling a map to a million", SOLO, (rig, maker) -> Maps.filling(rig, maker, MILLION), 1.0);
    }

    private void map(String name, String title, Cast cast, BiFunction<Rig, Maps.Maker, Workload> work, double target) {
        Rival chronicle = new JvmRival(JvmRival.CHRONICLE_MAP, rig -> work.apply(rig, ChronicleMaps::open), target);
        Maps.Maker ours = (rig, _, key, value) -> Maps.oriel(rig, key, value);
        add(name, title, 0, cast, rig -> work.apply(rig, ours), chronicle);
    }

    private void halos() {
        long tile = doubles(Halos.SIDE * Halos.SIDE);
        Function<Rig, Workload> byRows = rig -> Halos.exchange(rig, false);
        add("halo-rows", "halo exchange, 64², rows", tile, PAIR, byRows, mpi("halo_rows", 0.7));
        Function<Rig, Workload> byColumns = rig -> Halos.exchange(rig, true);
        add("halo-columns", "halo exchange, 64², columns", tile, PAIR, byColumns, mpi("halo_columns", 0.5));
        add(
                "ghosts",
                "exchange of 1,000 scattered ghosts",
                doubles(Halos.GHOSTS),
                PAIR,
                Halos::ghosts,
                mpi("ghosts", 0.7));
    }

    private void solvers() {
        fivePoint("halo-step-small", "five-point step, 64² per rank", 64, 0.9);
        fivePoint("halo-step", "five-point step, 512² per rank", 512, 1.0);
        fivePoint("halo-step-large", "five-point step, 4,096² per rank", 4096, 1.0);
        Function<Rig, Workload> cube = rig -> Solvers.jacobi(rig, 96, true);
        add("halo-step-3d", "seven-point step, 96³ per rank", doubles(96 * 96 * 96), PAIR, cube, mpi("cube_step", 1.0));
        lattice("lattice-small", "D2Q9 step, 64² per rank", 64);
        lattice("lattice-large", "D2Q9 step, 512² per rank", 512);
        launch(
                "lattice-cold",
                "D2Q9, 256², 10,000 steps from the start",
                doubles(Solvers.COLD_SIDE * Solvers.COLD_SIDE),
                WHOLE_PROGRAM,
                new Launch("lattice_step", Solvers.COLD_STEPS, true, 1),
                mpi("lattice_step", 0.8));
        Rival arrays = new JvmRival("double[]", _ -> HandWrittenLoops.arrays(), 2.0);
        add(
                "accessors",
                "accessor loop, slowest of ten JVMs",
                0,
                SLOWEST_JVM,
                _ -> HandWrittenLoops.accessors(),
                arrays);
    }

    private void fivePoint(String name, String title, int side, double target) {
        add(name, title, doubles(side * side), PAIR, rig -> Solvers.jacobi(rig, side, false), mpi("halo_step", target));
    }

    private void lattice(String name, String title, int side) {
        add(name, title, doubles(side * side), PAIR, rig -> Solvers.lattice(rig, side), mpi("lattice_step", 0.6));
    }

    private static long doubles(int count) {
        return (long) count * Double.BYTES;
    }

    private void starts() {
        first("fence", "put and fence", mpi("fence", null));
        first("pscw", "PSCW exchange", mpi("pscw", null));
        first("allreduce", "allreduce, 8 B", mpi("allreduce", null));
        first("channel", "channel round trip");
        launch(
                "launch",
                "oriel run -n 2",
                0,
                WHOLE_PROGRAM,
                new Launch("barrier", 1, false, STARTS),
                mpi("barrier", 2.5));
        launch(
                "launch-bound",
                "the same with --bind-to core",
                0,
                WHOLE_PROGRAM,
                new Launch("barrier", 1, true, STARTS),
                mpi("barrier", 3.0));
        add("create", "allocate and free a window", 0, PAIR, Exchanges::createWindow, mpi("create", 1.5));
    }

    private void first(String work, String title, Rival... rivals) {
        launch(
                "first-" + work,
                "first 100,000: " + title,
                Double.BYTES,
                FIRST_CALLS,
                new Launch(work, 100_000, false, STARTS),
                rivals);
    }

    private void memory() {
        Rival arena = new JvmRival("confined Arena", _ -> Buffers.confinedArena(), 1.0);
        add("buddy", "allocate and free 4 KiB", 0, SOLO, Buffers::buddy, arena);
        Rival allocated = new JvmRival("allocated window", Buffers::allocatedPut, 3.0);
        add("dynamic", "put, dynamic window of 1,000 regions", 0, SOLO, Buffers::dynamicPut, allocated);
        for (boolean changes : new boolean[] {false, true}) {
            for (long bytes : new long[] {4 * KIB, 64 * KIB, MIB, 16 * MIB}) {
                String series = changes ? "changed" : "unchanged";
                point(Section.RECONCILE, series, bytes, SOLO, 1, rig -> Buffers.reconcile(rig, bytes, changes));
            }
        }
    }

    private void sweeps() {
        for (Sweep.Operation operation : Sweep.Operation.values()) {
            for (Sweep.Epoch epoch : Sweep.Epoch.values()) {
                String series = (operation + "-" + epoch).toLowerCase(Locale.ROOT);
                Cast cast = epoch == Sweep.Epoch.FLUSH || epoch == Sweep.Epoch.LOCK ? SOLO : PAIR;
                for (long bytes : new long[] {8, 256, 8 * KIB, 256 * KIB, 4 * MIB, 64 * MIB}) {
                    Function<Rig, Workload> work = rig -> new Sweep(rig, operation, epoch, bytes);
                    point(Section.SWEEP, series, bytes, cast, 2, work, mpi(series, null));
                }
            }
        }
    }

    private void scaling() {
        for (int ranks = 2; ranks <= 32; ranks *= 2) {
            point(Section.SCALING, "barrier", 0, CROWD, ranks, Exchanges::barrier, mpi("barrier", null));
            point(Section.SCALING, "fence", 0, CROWD, ranks, Exchanges::fence, mpi("fence", null));
            point(Section.SCALING, "lock", 0, CROWD, ranks, Rows::lock, mpi("lock", null));
            point(Section.SCALING, "create", 0, CROWD, ranks, Exchanges::createWindow, mpi("create", null));
        }
    }

    private static Function<Rig, Workload> put(long bytes) {
        return rig -> OneSided.put(rig, rig.buffer(bytes));
    }

    private static Workload lock(Rig rig) {
        return OneSided.lock(rig, LockType.EXCLUSIVE);
    }

    private static Rival mpi(String work, @Nullable Double target) {
        return new MpiRival(work, target);
    }

    private void add(String name, String title, long bytes, Cast cast, Function<Rig, Workload> work, Rival... rivals) {
        int ranks = cast == CROWD ? CROWD_RANKS : cast == SLOWEST_JVM ? 1 : 2;
        rows.add(new Row(Section.MAIN, name, title, "", bytes, cast, ranks, work, List.of(rivals), null));
    }

    private void launch(String name, String title, long bytes, Cast cast, Launch launch, Rival... rivals) {
        rows.add(new Row(Section.MAIN, name, title, "", bytes, cast, 2, _ -> _ -> {}, List.of(rivals), launch));
    }

    private void point(
            Section section,
            String series,
            long bytes,
            Cast cast,
            int ranks,
            Function<Rig, Workload> work,
            Rival... rivals) {
        String name = section.name().toLowerCase(Locale.ROOT) + "/" + series + "/" + (bytes > 0 ? bytes : ranks);
        String title = series + ", " + (bytes > 0 ? Units.bytes(bytes) : ranks + " ranks");
        rows.add(new Row(section, name, title, series, bytes, cast, ranks, work, List.of(rivals), null));
    }
}
