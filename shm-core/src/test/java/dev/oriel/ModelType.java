package dev.oriel;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;

/** A datatype beside a naive model of it: the offset of every byte of data, in order, and its bounds. */
record ModelType(Datatype type, long[] bytes, long lower, long upper, boolean explicit, int alignment) {
    static ModelType of(ModelElement element) {
        return new ModelType(
                element.type(), element.dataBytes(), 0, element.type().extent(), false, element.alignment());
    }

    /** Returns a random nest of constructors; it may be empty, run backwards or overlap itself. */
    static ModelType random(Random random, ModelElement element, int depth) {
        if (depth == 0) {
            return of(element);
        }
        ModelType old = random(random, element, depth - 1);
        int count = random.nextInt(20) == 0 ? 0 : 1 + random.nextInt(4);
        int length = 1 + random.nextInt(3);
        long stride = random.nextInt(-6, 9);
        long byteStride = stride * old.extent() + random.nextInt(3);
        long[] same = LongStream.range(0, count).map(i -> length).toArray();
        long[] lengths = random.longs(count, 0, 4).toArray();
        long[] places = random.longs(count, -3, 6).map(i -> 2 * i).toArray();
        long[] bytePlaces = scaled(places, old.extent() + 1);
        long[] steps = LongStream.range(0, count).toArray();
        return switch (random.nextInt(10)) {
            case 0 -> old.blocks(Datatype.contiguous(count, old.type), new long[] {count}, new long[1]);
            case 1 ->
                old.blocks(
                        Datatype.vector(count, length, stride, old.type), same, scaled(steps, stride * old.extent()));
            case 2 ->
                old.blocks(Datatype.hvector(count, length, byteStride, old.type), same, scaled(steps, byteStride));
            case 3 -> old.blocks(Datatype.indexed(lengths, places, old.type), lengths, scaled(places, old.extent()));
            case 4 -> old.blocks(Datatype.hindexed(lengths, bytePlaces, old.type), lengths, bytePlaces);
            case 5 -> old.subarray(random);
            case 7, 8 ->
                old.blocks(Datatype.indexedBlock(length, places, old.type), same, scaled(places, old.extent()));
            case 6 ->
                struct(
                        new long[] {length, count},
                        new long[] {stride, 3 * byteStride},
                        List.of(old, random(random, element, depth - 1)));
            default ->
                new ModelType(
                        Datatype.resized(old.type, stride, byteStride),
                        old.bytes,
                        stride,
                        stride + byteStride,
                        true,
                        old.alignment);
        };
    }

    long extent() {
        return upper - lower;
    }

    /** The offset of every byte of {@code count} repeats. */
    long[] bytes(long count) {
        return LongStream.range(0, count)
                .flatMap(i -> Arrays.stream(bytes).map(offset -> offset + i * extent()))
                .toArray();
    }

    static boolean overlaps(long[] offsets) {
        return Arrays.stream(offsets).distinct().count() < offsets.length;
    }

    private ModelType subarray(Random random) {
        long[] subsizes = random.longs(2, 1, 4).toArray();
        long[] starts = random.longs(2, 0, 2).toArray();
        long[] sizes = {subsizes[0] + starts[0], subsizes[1] + starts[1] + random.nextInt(2)};
        long[] lengths =
                LongStream.range(0, subsizes[0]).map(row -> subsizes[1]).toArray();
        long[] offsets = LongStream.range(0, subsizes[0])
                .map(row -> ((starts[0] + row) * sizes[1] + starts[1]) * extent())
                .toArray();
        ModelType box = blocks(Datatype.subarray(sizes, subsizes, starts, type), lengths, offsets);
        return new ModelType(box.type, box.bytes, 0, sizes[0] * sizes[1] * extent(), true, alignment);
    }

    private static ModelType struct(long[] lengths, long[] offsets, List<ModelType> members) {
        Datatype[] types = members.stream().map(ModelType::type).toArray(Datatype[]::new);
        return place(Datatype.struct(lengths, offsets, types), lengths, offsets, members);
    }

    private ModelType blocks(Datatype result, long[] lengths, long[] offsets) {
        return place(
                result,
                lengths,
                offsets,
                Arrays.stream(lengths).mapToObj(_ -> this).toList());
    }

    private static ModelType place(Datatype result, long[] lengths, long[] offsets, List<ModelType> members) {
        List<ModelType> copies = new ArrayList<>();
        for (int block = 0; block < lengths.length; block++) {
            ModelType member = members.get(block);
            for (int i = 0; i < lengths[block]; i++) {
                copies.add(member.shifted(offsets[block] + i * member.extent()));
            }
        }
        copies.removeIf(copy -> copy.bytes.length == 0 && !copy.explicit);
        boolean explicit = copies.stream().anyMatch(ModelType::explicit);
        List<ModelType> bounding =
                copies.stream().filter(copy -> copy.explicit == explicit).toList();
        long lower = bounding.stream().mapToLong(ModelType::lower).min().orElse(0);
        long upper = bounding.stream().mapToLong(ModelType::upper).max().orElse(0);
        int alignment = copies.stream().mapToInt(ModelType::alignment).max().orElse(1);
        return new ModelType(
                result,
                copies.stream().flatMapToLong(copy -> Arrays.stream(copy.bytes)).toArray(),
                lower,
                upper + (explicit ? 0 : Math.floorMod(lower - upper, alignment)),
                explicit,
                alignment);
    }

    private ModelType shifted(long by) {
        long[] moved = Arrays.stream(bytes).map(offset -> offset + by).toArray();
        return new ModelType(type, moved, lower + by, upper + by, explicit, alignment);
    }

    private static long[] scaled(long[] values, long factor) {
        return Arrays.stream(values).map(value -> value * factor).toArray();
    }
}
