package dev.oriel.stencil;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.array.Shape;
import dev.oriel.array.ShapedArray;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** A random formula on random fields and cells, and what scalar Java makes of it. */
final class RandomCase {
    private static final int REACH = 2;
    private static final double[] ODD_VALUES = {0.0, -0.0, 1, 1, Double.NaN, Double.POSITIVE_INFINITY, 1e-42, 1e-310};

    private final long seed;
    private final SplittableRandom random;
    private final boolean floats;
    private final Shape shape;
    private final Shape cells;
    private final int inputs;
    private final double[][] before;
    private final ShapedArray[] fields;
    private final List<Term> outputs = new ArrayList<>();
    private final List<Term> totalled = new ArrayList<>();
    private final List<Total> sumAndMax = new ArrayList<>();
    private final Parameter parameter;
    private double parameterValue;

    final Stencil stencil;

    RandomCase(long seed, Arena arena) {
        this.seed = seed;
        random = new SplittableRandom(seed);
        floats = random.nextBoolean();
        int dimensions = random.nextInt(1, 4);
        long[][] bounds = new long[4][dimensions];
        for (int d = 0; d < dimensions; d++) {
            bounds[0][d] = random.nextInt(-9, 9);
            bounds[2][d] = bounds[0][d] + REACH + random.nextInt(2);
            bounds[3][d] = bounds[2][d] + random.nextInt(d < dimensions - 1 ? 3 : dimensions == 1 ? 700 : 150);
            bounds[1][d] = bounds[3][d] + REACH + random.nextInt(2);
        }
        shape = Shape.between(bounds[0], bounds[1]);
        cells = Shape.between(bounds[2], bounds[3]);
        inputs = random.nextInt(1, 4);
        fields = new ShapedArray[inputs + random.nextInt(1, 3)];
        before = new double[fields.length][(int) shape.size()];
        for (int field = 0; field < fields.length; field++) {
            fields[field] = newField(arena);
        }
        Stencil.Builder builder = Stencil.builder();
        parameter = builder.parameter(0);
        stencil = build(builder);
    }

    private ShapedArray newField(Arena arena) {
        int size = (int) shape.size() + 1;
        MemorySegment memory = random.nextBoolean()
                ? (random.nextInt(4) == 0 ? Arena.ofAuto() : arena).allocate(floats ? JAVA_FLOAT : JAVA_DOUBLE, size)
                : floats ? MemorySegment.ofArray(new float[size]) : MemorySegment.ofArray(new double[size]);
        long skipped = (long) random.nextInt(2) * (floats ? Float.BYTES : Double.BYTES);
        return ShapedArray.of(memory.asSlice(skipped), floats ? JAVA_FLOAT : JAVA_DOUBLE, shape);
    }

    private Stencil build(Stencil.Builder builder) {
        List<Field> declared =
                IntStream.range(0, fields.length).mapToObj(_ -> builder.field()).toList();
        boolean inPlace = random.nextInt(3) == 0;
        List<Term> terms = new ArrayList<>();
        for (int leaves = random.nextInt(1, 12); leaves > 0; leaves--) {
            terms.add(leaf(declared, inPlace));
        }
        for (int operations = random.nextInt(random.nextInt(1, 100)); operations > 0; operations--) {
            terms.add(Term.combine(terms, random, floats));
        }
        for (int field = inputs; field < fields.length; field++) {
            outputs.add(field == inputs ? terms.getLast() : terms.get(random.nextInt(terms.size())));
            builder.set(declared.get(field), outputs.getLast().expr());
        }
        if (random.nextBoolean()) {
            totalled.add(terms.get(random.nextInt(terms.size())));
            totalled.add(terms.get(random.nextInt(terms.size())));
            sumAndMax.add(builder.sum(totalled.get(0).expr()));
            sumAndMax.add(builder.max(totalled.get(1).expr()));
        }
        return builder.build();
    }

    private Term leaf(List<Field> declared, boolean inPlace) {
        int kind = random.nextInt(8);
        if (kind == 0) {
            double constant = random.nextDouble(-3, 3);
            return new Term(Expr.of(constant), _ -> rounded(constant));
        } else if (kind == 1) {
            return new Term(parameter.expr(), _ -> rounded(parameterValue));
        } else if (kind == 2) {
            int dimension = random.nextInt(shape.dimensions());
            return new Term(Expr.coordinate(dimension), cell -> cell[dimension]);
        }
        int field = random.nextInt(inPlace ? fields.length : inputs);
        int reach = field < inputs ? REACH : 0;
        int[] offsets = random.ints(shape.dimensions(), -reach, reach + 1).toArray();
        return new Term(declared.get(field).at(offsets), cell -> {
            long[] neighbour = IntStream.range(0, cell.length)
                    .mapToLong(d -> cell[d] + offsets[d])
                    .toArray();
            return before[field][indexOf(neighbour)];
        });
    }

    private double rounded(double value) {
        return floats ? (float) value : value;
    }

    private int indexOf(long[] cell) {
        long index = 0;
        for (int d = 0; d < cell.length; d++) {
            index = index * shape.extent(d) + cell[d] - shape.lower(d);
        }
        return (int) index;
    }

    /** Fills the fields anew, applies the stencil, and compares every element of every field. */
    void check() {
        fill();
        stencil.apply(cells, fields);

        double[][] expected = List.of(before).stream().map(double[]::clone).toArray(double[][]::new);
        double sum = 0;
        double max = Double.NEGATIVE_INFINITY;
        for (long n = 0; n < cells.size(); n++) {
            long[] cell = nthCell(n);
            for (int output = 0; output < outputs.size(); output++) {
                expected[inputs + output][indexOf(cell)] = outputs.get(output).at(cell);
            }
            if (!totalled.isEmpty()) {
                sum += totalled.get(0).at(cell);
                max = Math.max(max, totalled.get(1).at(cell));
            }
        }
        for (int field = 0; field < fields.length; field++) {
            assertThat(read(fields[field])).as("seed %d, field %d", seed, field).isEqualTo(expected[field]);
        }
        if (!totalled.isEmpty()) {
            assertThat(sumAndMax).as("seed %d", seed).map(Total::get).containsExactly(sum, max);
        }
    }

    private void fill() {
        parameterValue = random.nextDouble(-2, 2);
        parameter.set(parameterValue);
        boolean odd = random.nextBoolean();
        for (int field = 0; field < fields.length; field++) {
            for (int i = 0; i < shape.size(); i++) {
                before[field][i] = rounded(
                        odd && random.nextInt(4) == 0
                                ? ODD_VALUES[random.nextInt(ODD_VALUES.length)]
                                : random.nextDouble(-2, 2));
                if (floats) {
                    fields[field].memory().setAtIndex(JAVA_FLOAT, i, (float) before[field][i]);
                } else {
                    fields[field].memory().setAtIndex(JAVA_DOUBLE, i, before[field][i]);
                }
            }
        }
    }

    private long[] nthCell(long n) {
        long[] cell = new long[cells.dimensions()];
        long rest = n;
        for (int d = cell.length - 1; d >= 0; d--) {
            cell[d] = cells.lower(d) + rest % cells.extent(d);
            rest /= cells.extent(d);
        }
        return cell;
    }

    private double[] read(ShapedArray field) {
        MemorySegment memory = field.memory();
        return IntStream.range(0, (int) shape.size())
                .mapToDouble(i -> floats ? memory.getAtIndex(JAVA_FLOAT, i) : memory.getAtIndex(JAVA_DOUBLE, i))
                .toArray();
    }
}
