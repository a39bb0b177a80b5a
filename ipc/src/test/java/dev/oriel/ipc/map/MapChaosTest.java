package dev.oriel.ipc.map;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.ipc.Codec;
import dev.oriel.ipc.SharedMap;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Kills writers at random moments. Each makes a fixed sequence of changes to keys of its own, and stores how far it has
 * come. The property {@code chaos.kills} counts writers, {@code chaos.jobs} is the number of maps, in each of which a
 * process has one writer, and {@code chaos.seed} chooses the victims.
 */
class MapChaosTest {
    private static final int KILLS = Integer.getInteger("chaos.kills", 8);
    private static final long SEED = Long.getLong("chaos.seed", 1);
    private static final int MAPS = Integer.getInteger("chaos.jobs", 1);
    private static final int WRITERS = 2;

    /** The key of a writer's progress is its rank. The range of its other keys widens, so the map keeps growing. */
    private static Change change(int rank, long number) {
        SplittableRandom random = new SplittableRandom(number * WRITERS + rank);
        return Change.random(random, WRITERS * (1 + random.nextLong(10 + number / 50)) + rank);
    }

    private static long progress(Map<Long, String> map, int rank) {
        return Long.parseLong(map.getOrDefault((long) rank, "0"));
    }

    private static Map<Long, String> view(Communicator comm, int map) {
        return SharedMap.open(comm, "map-" + map).asMap(Codec.LONG, Codec.STRING);
    }

    private static void write(Map<Long, String> map, int rank) {
        for (long number = progress(map, rank); ; number++) {
            change(rank, number).applyTo(map);
            map.put((long) rank, Long.toString(number + 1));
        }
    }

    /** What one writer must have done to one map. */
    private static final class Witness {
        private final Map<Long, String> map;
        private final int rank;
        private final Map<Long, String> model = new HashMap<>();
        private long done;

        Witness(Map<Long, String> map, int rank) {
            this.map = map;
            this.rank = rank;
        }

        void check() {
            for (long end = progress(map, rank); done < end; done++) {
                change(rank, done).applyTo(model);
            }
            Map<Long, String> own = new HashMap<>(map);
            own.keySet().removeIf(key -> key % WRITERS != rank || key == rank);
            assertThat(own.equals(model) || own.equals(change(rank, done).appliedTo(model)))
                    .as("rank %d after %d changes", rank, done)
                    .isTrue();
        }
    }

    @Test
    @Timeout(value = 12, unit = TimeUnit.HOURS) // every step has a deadline of its own
    @Tag("long")
    void entriesStayWholeAndNoSpaceLeaks() throws InterruptedException {
        String job = Suite.newJobName();
        Random random = new Random(SEED);
        Peer[] writers = {Suite.startPeer(), Suite.startPeer()};
        try (Communicator comm = Communicator.open(job, WRITERS, WRITERS + 1)) {
            List<SharedMap> maps = IntStream.range(0, MAPS)
                    .mapToObj(map -> SharedMap.open(comm, "map-" + map))
                    .toList();
            List<Witness> witnesses = maps.stream()
                    .map(map -> map.asMap(Codec.LONG, Codec.STRING))
                    .flatMap(view -> IntStream.range(0, WRITERS).mapToObj(rank -> new Witness(view, rank)))
                    .toList();
            for (int rank = 0; rank < WRITERS; rank++) {
                begin(writers[rank], job, rank);
            }
            for (int kills = 0; kills < KILLS; kills += MAPS) {
                int rank = random.nextInt(WRITERS);
                Thread.sleep(random.nextInt(30));
                end(writers[rank], rank, witnesses);
                writers[rank] = Suite.startPeer();
                begin(writers[rank], job, rank);
            }
            for (int rank = 0; rank < WRITERS; rank++) {
                end(writers[rank], rank, witnesses);
            }
            System.out.printf(
                    "Map chaos with seed %d: %d kills, %d changes, %d entries%n",
                    SEED,
                    KILLS,
                    witnesses.stream().mapToLong(witness -> witness.done).sum(),
                    maps.stream().mapToLong(SharedMap::size).sum());
            maps.forEach(SharedMap::close);
            for (int map = 0; map < MAPS; map++) {
                try (ExposedMap exposed = ExposedMap.open(comm, "map-" + map)) {
                    exposed.assertNoLeak();
                    assertThat(exposed.contents()).isNotEmpty();
                }
            }
        } finally {
            List.of(writers).forEach(Peer::kill);
        }
    }

    /** Returns once each of the process's writers has made a change. */
    private static void begin(Peer process, String job, int rank) {
        int count = MAPS;
        process.run(() -> {
            Communicator comm = Communicator.open(job, rank, WRITERS + 1);
            List<Map<Long, String>> maps =
                    IntStream.range(0, count).mapToObj(map -> view(comm, map)).toList();
            CompletableFuture<Object> failure = Peer.keep("failure", new CompletableFuture<>());
            for (Map<Long, String> map : maps) {
                long start = progress(map, rank);
                Thread.ofPlatform()
                        .uncaughtExceptionHandler((_, e) -> failure.completeExceptionally(e))
                        .start(() -> write(map, rank));
                while (progress(map, rank) == start) {
                    failure.getNow(null);
                    Thread.yield();
                }
            }
        });
    }

    private static void end(Peer process, int rank, List<Witness> witnesses) {
        process.run(() -> Peer.<CompletableFuture<?>>kept("failure").getNow(null));
        process.kill();
        witnesses.stream().filter(witness -> witness.rank == rank).forEach(Witness::check);
    }
}
