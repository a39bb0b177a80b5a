package dev.oriel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.conformance.EpochKind;
import dev.oriel.conformance.Exposure;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A race-free RMA program made from a seed, and the results that a sequential model gives for it. Every rank makes the
 * same program, and runs its own steps.
 *
 * <p>In a round no byte is touched by two steps, with two exceptions that MPI allows: any number may get the same
 * bytes, and all ranks may accumulate into the same integers with one operation whose order does not matter.
 */
final class RandomProgram {
    private static final int ROUNDS = 6;
    private static final int MAX_STEPS = 24;
    private static final List<Op> COMMUTING = List.of(Op.SUM, Op.PROD, Op.MAX, Op.MIN, Op.BAND, Op.BOR, Op.BXOR);

    private enum Call {
        PUT,
        GET,
        ACCUMULATE,
        ACCUMULATE_BY_ALL,
        GET_ACCUMULATE,
        FETCH_AND_OP,
        COMPARE_AND_SWAP,
        LOCAL_STORE
    }

    /** Where a step lands: repeats of a type from a byte of the target's memory on, and the bytes that makes. */
    private record Place(int target, long offset, ModelType type, long count, int[] bytes) {}

    /** A local buffer and the datatype that describes it. */
    private record Side(ModelBuffer buffer, Datatype type) {}

    private record Step(int origin, int target, String text, Consumer<Exposure> action, List<Side> buffers) {}

    private final long seed;
    private final Random random;
    private final Communicator comm;
    private final Arena arena = Arena.ofAuto();
    private final Exposure.Kind kind;
    private final byte[][] model;
    private final List<Step> steps = new ArrayList<>();
    private final BitSet[] touched;
    private final BitSet[] written;

    RandomProgram(long seed, Communicator comm) {
        this.seed = seed;
        this.comm = comm;
        random = new Random(new SplittableRandom(8 * seed + comm.size()).nextLong()); // close seeds would start alike
        kind = pick(List.of(Exposure.Kind.values()));
        model = new byte[comm.size()][Long.BYTES * random.nextInt(32, 1024)];
        touched = Stream.generate(BitSet::new).limit(comm.size()).toArray(BitSet[]::new);
        written = Stream.generate(BitSet::new).limit(comm.size()).toArray(BitSet[]::new);
    }

    /** Runs the program, checks this rank's memory and buffers after each round, and returns the number of steps. */
    int run() {
        Exposure exposure = Exposure.of(comm, kind, model[0].length);
        int total = 0;
        for (int round = 0; round < ROUNDS; round++) {
            plan(exposure.memory());
            EpochKind epoch = pick(List.of(EpochKind.values()));
            Group origins = Group.of(steps.stream()
                    .filter(step -> step.target == comm.rank())
                    .mapToInt(Step::origin)
                    .toArray());
            List<Step> own =
                    steps.stream().filter(step -> step.origin == comm.rank()).toList();
            Group targets = Group.of(own.stream().mapToInt(Step::target).toArray());
            epoch.run(
                    exposure.window(),
                    origins,
                    targets,
                    target -> own.stream()
                            .filter(step -> step.target == target)
                            .forEach(step -> step.action.accept(exposure)));
            String where = "seed " + seed + ", " + kind + " window, round " + round + " under " + epoch;
            for (Step step : own) {
                assertThat(step.buffers).as("%s: %s", where, step.text).allMatch(side -> side.buffer.isAsExpected());
            }
            assertThat(Arrays.mismatch(exposure.memory().toArray(JAVA_BYTE), model[comm.rank()]))
                    .as(() -> where + ": first wrong byte after "
                            + steps.stream().map(Step::text).toList())
                    .isEqualTo(-1);
            total += steps.size();
        }
        exposure.free();
        return total;
    }

    private void plan(MemorySegment ownMemory) {
        steps.clear();
        Stream.of(touched, written).flatMap(Arrays::stream).forEach(BitSet::clear);
        for (int attempt = random.nextInt(MAX_STEPS); attempt > 0; attempt--) {
            Call call = pick(List.of(Call.values()));
            ModelElement element = pick(
                    ModelElement.ALL.stream().filter(type -> suits(call, type)).toList());
            boolean single = call == Call.FETCH_AND_OP || call == Call.COMPARE_AND_SWAP;
            ModelType type = ModelType.random(random, element, single ? 0 : random.nextInt(3));
            long count = single ? 1 : random.nextInt(type.bytes().length > element.size() ? 4 : 80);
            claim(type, count, call != Call.GET).ifPresent(place -> {
                if (element.floating() && call.compareTo(Call.GET) > 0) { // keeps the arithmetic exact
                    byte[] numbers = element.randomData(random, place.bytes.length);
                    write(place, numbers);
                    store(place, numbers, ownMemory);
                }
                int first = call == Call.LOCAL_STORE ? place.target : random.nextInt(comm.size());
                Op op = pick(call == Call.ACCUMULATE_BY_ALL ? COMMUTING : opsFor(call, element));
                for (int i = 0; i < (call == Call.ACCUMULATE_BY_ALL ? comm.size() : 1); i++) {
                    add(call, (first + i) % comm.size(), place, element, op);
                }
            });
        }
    }

    private static boolean suits(Call call, ModelElement element) {
        return switch (call) {
            case ACCUMULATE_BY_ALL -> element.takes(Op.SUM) && !element.floating();
            case COMPARE_AND_SWAP -> element.takes(Op.BOR) || element.takes(Op.LOR);
            default -> true;
        };
    }

    private static List<Op> opsFor(Call call, ModelElement element) {
        return Stream.of(Op.values())
                .filter(op -> element.takes(op) && (op != Op.NO_OP || call != Call.ACCUMULATE))
                .toList();
    }

    /** Finds a place for the layout, unless it does not fit or would race with another step. */
    private Optional<Place> claim(ModelType type, long count, boolean writes) {
        long[] offsets = type.bytes(count);
        long low = Math.min(0, Arrays.stream(offsets).min().orElse(0));
        long high = Math.max(0, Arrays.stream(offsets).max().orElse(0));
        long room = model[0].length - (high - low);
        if (room <= 0 || (writes && ModelType.overlaps(offsets))) {
            return Optional.empty();
        }
        int target = random.nextInt(comm.size());
        long offset = (random.nextLong(room) & (random.nextInt(4) == 0 ? -1 : -16)) - low;
        int[] bytes = Arrays.stream(offsets).mapToInt(at -> (int) (offset + at)).toArray();
        if (Arrays.stream(bytes).anyMatch((writes ? touched : written)[target]::get)) {
            return Optional.empty();
        }
        for (int at : bytes) {
            touched[target].set(at);
            written[target].set(at, writes);
        }
        return Optional.of(new Place(target, offset, type, count, bytes));
    }

    private void add(Call call, int origin, Place place, ModelElement element, Op op) {
        byte[] old = read(place);
        Side in = side(place, element);
        Side out = side(place, element);
        Side guess = side(place, element);
        byte[] data = in.buffer.data();
        if (call == Call.COMPARE_AND_SWAP && random.nextBoolean()) {
            guess.buffer.expect(old);
            at(guess).copyFrom(MemorySegment.ofArray(old));
        }
        write(
                place,
                switch (call) {
                    case PUT, LOCAL_STORE -> data;
                    case GET -> old;
                    case COMPARE_AND_SWAP -> Arrays.equals(guess.buffer.data(), old) ? data : old;
                    default -> element.combine(old, data, op);
                });
        if (EnumSet.of(Call.GET, Call.GET_ACCUMULATE, Call.FETCH_AND_OP, Call.COMPARE_AND_SWAP)
                .contains(call)) {
            out.buffer.expect(old);
        }
        String text = "%s (%s) by %d of %d x %s at byte %d of %d"
                .formatted(call, op, origin, place.count, place.type.type(), place.offset, place.target);
        steps.add(
                new Step(origin, place.target, text, action(call, place, op, in, out, guess), List.of(in, out, guess)));
    }

    private Consumer<Exposure> action(Call call, Place place, Op op, Side in, Side out, Side guess) {
        return exposure -> {
            Window window = exposure.window();
            int target = place.target;
            long disp = exposure.disp(target, place.offset);
            long count = place.count;
            Datatype type = place.type.type();
            ModelBuffer from = in.buffer;
            ModelBuffer to = out.buffer;
            switch (call) {
                case PUT -> window.put(target, disp, count, type, from.segment, from.offset, from.count, in.type);
                case GET -> window.get(target, disp, count, type, to.segment, to.offset, to.count, out.type);
                case ACCUMULATE, ACCUMULATE_BY_ALL ->
                    window.accumulate(target, disp, count, type, from.segment, from.offset, from.count, in.type, op);
                case GET_ACCUMULATE ->
                    window.getAccumulate(
                            target,
                            disp,
                            count,
                            type,
                            from.segment,
                            from.offset,
                            from.count,
                            in.type,
                            to.segment,
                            to.offset,
                            to.count,
                            out.type,
                            op);
                case FETCH_AND_OP -> window.fetchAndOp(target, disp, at(in), at(out), type, op);
                case COMPARE_AND_SWAP -> window.compareAndSwap(target, disp, at(guess), at(in), at(out), type);
                case LOCAL_STORE -> store(place, from.data(), exposure.memory());
            }
        };
    }

    /** Returns a buffer for as many elements as the place holds, in a random layout if one comes out even. */
    private Side side(Place place, ModelElement element) {
        int bytes = place.bytes.length;
        ModelType type = ModelType.random(random, element, bytes > element.size() ? random.nextInt(2) : 0);
        int size = type.bytes().length;
        if (size == 0 || bytes % size != 0 || ModelType.overlaps(type.bytes(bytes / size))) {
            type = ModelType.of(element);
        }
        ModelBuffer buffer =
                new ModelBuffer(random, arena, random.nextInt(ModelBuffer.KINDS), type, bytes / type.bytes().length);
        return new Side(buffer.fill(random, element), type.type());
    }

    private static MemorySegment at(Side side) {
        return side.buffer.segment.asSlice(side.buffer.offset);
    }

    private byte[] read(Place place) {
        byte[] data = new byte[place.bytes.length];
        for (int i = 0; i < data.length; i++) {
            data[i] = model[place.target][place.bytes[i]];
        }
        return data;
    }

    private void write(Place place, byte[] data) {
        scatter(place, data, MemorySegment.ofArray(model[place.target]));
    }

    private void store(Place place, byte[] data, MemorySegment ownMemory) {
        if (place.target == comm.rank()) {
            scatter(place, data, ownMemory);
        }
    }

    private static void scatter(Place place, byte[] data, MemorySegment memory) {
        for (int i = 0; i < data.length; i++) {
            memory.set(JAVA_BYTE, place.bytes[i], data[i]);
        }
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
