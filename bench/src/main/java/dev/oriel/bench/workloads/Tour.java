package dev.oriel.bench.workloads;

import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.Group;
import dev.oriel.LockType;
import dev.oriel.Op;
import dev.oriel.Window;
import dev.oriel.ipc.Channel;
import dev.oriel.ipc.Receiver;
import dev.oriel.ipc.Sender;
import dev.oriel.jmh.Workload;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.IntFunction;
import org.agrona.concurrent.MessageHandler;

/**
 * The past of an ordinary program: many operations, types, epochs and kinds of window, channel and buffer, often enough
 * for the compiler to have profiled them all. Code that is fast only while it has seen a single case is slow after
 * this.
 */
public final class Tour implements Workload {
    public static final int STEPS = 6000;

    private static final int BYTES = 1024;
    private static final long[] LENGTHS = {8, 24, 64, 256, BYTES};
    private static final List<Datatype> ELEMENTS =
            List.of(Datatype.DOUBLE, Datatype.LONG, Datatype.INT, Datatype.FLOAT, Datatype.SHORT);
    private static final List<Op> OPS = List.of(Op.SUM, Op.MAX, Op.REPLACE);
    private static final List<Datatype> SHAPES = List.of(
            Datatype.vector(16, 1, 3, Datatype.DOUBLE),
            Datatype.vector(8, 3, 5, Datatype.INT),
            Datatype.indexed(new long[] {1, 4, 2}, new long[] {0, 3, 11}, Datatype.LONG));

    /** A window, and the displacement at which the other rank's memory starts in it. */
    private record Place(Window window, long base) {}

    /** This rank's two ends of a pair of channels. */
    private record Line(Sender out, Receiver in) {}

    private final int other;
    private final List<Line> lines;
    private final MessageHandler reader;
    private final Group group;
    private final List<Place> places;
    private final List<MemorySegment> buffers;

    public Tour(Rig rig) {
        Communicator comm = rig.comm();
        other = rig.next();
        group = Group.of(other);
        MemorySegment region = rig.block(BYTES);
        Window dynamic = rig.own(Window.createDynamic(comm));
        long[] bases = comm.allGatherLong(dynamic.attach(region));
        places = List.of(
                new Place(rig.window(BYTES), 0),
                new Place(rig.own(Window.allocateShared(comm, BYTES, 1)), 0),
                new Place(rig.own(Window.create(comm, rig.block(BYTES), 1)), 0),
                new Place(rig.own(Window.create(comm, MemorySegment.ofArray(new long[BYTES / Long.BYTES]), 1)), 0),
                new Place(dynamic, bases[other]));
        buffers = List.of(
                rig.buffer(BYTES),
                Arena.ofAuto().allocate(BYTES, Long.BYTES),
                rig.block(BYTES),
                MemorySegment.ofBuffer(ByteBuffer.allocateDirect(BYTES)),
                MemorySegment.ofArray(new double[BYTES / Double.BYTES]),
                MemorySegment.ofArray(new int[BYTES / Integer.BYTES]),
                MemorySegment.ofArray(new byte[BYTES]));
        reader = new Channels(rig);
        lines = List.of(
                line(rig, from -> Channel.oneToOne("tour-one-" + from, from, 1 - from)),
                line(rig, from -> Channel.oneToMany("tour-many-" + from, from)),
                line(rig, from -> Channel.fanOut("tour-fan-" + from, from)));
        comm.barrier();
    }

    private static Line line(Rig rig, IntFunction<Channel> from) {
        Line line = new Line(
                from.apply(rig.comm().rank()).openSender(rig.comm()),
                from.apply(rig.next()).openReceiver(rig.comm()));
        rig.onClose(line.out()::close);
        rig.onClose(line.in()::close);
        return line;
    }

    @Override
    public void run(int steps) {
        for (int step = 0; step < steps; step++) {
            Place place = places.get(step % places.size());
            Window window = place.window();
            switch (step % 4) {
                case 0 -> {
                    window.fence();
                    visit(place, step);
                    window.fence();
                }
                case 1 -> {
                    window.post(group);
                    window.start(group);
                    visit(place, step);
                    window.complete();
                    window.await();
                }
                case 2 -> {
                    window.lock(other, step % 8 == 2 ? LockType.EXCLUSIVE : LockType.SHARED);
                    visit(place, step);
                    window.flush(other);
                    window.unlock(other);
                }
                default -> {
                    window.lockAll();
                    visit(place, step);
                    window.flush(other);
                    window.flushAll();
                    window.unlockAll();
                }
            }
            converse(lines.get(step % lines.size()), step);
            window.communicator().barrier();
        }
    }

    private void converse(Line line, int step) {
        for (MemorySegment buffer : buffers) {
            line.out().send(1, buffer.asSlice(0, LENGTHS[step % LENGTHS.length]));
            line.in().receive(reader, 1);
        }
    }

    private void visit(Place place, int step) {
        Window window = place.window();
        long base = place.base();
        int turn = step / places.size();
        for (MemorySegment whole : buffers) {
            turn++;
            MemorySegment buffer = whole.asSlice(0, LENGTHS[turn % LENGTHS.length]);
            Datatype shape = SHAPES.get(turn % SHAPES.size());
            Op op = OPS.get(turn % OPS.size());
            window.put(other, base, buffer);
            window.get(other, base, buffer);
            window.put(other, base, 1, shape, whole, 0, 1, shape);
            window.accumulate(other, base, buffer, ELEMENTS.get(turn / LENGTHS.length % ELEMENTS.size()), op);
            window.putLong(other, base, window.getLong(other, base + 8));
            window.putInt(other, base + 16, window.getInt(other, base + 20));
            window.putDouble(other, base + 24, window.getDouble(other, base + 32));
            window.fetchAndOpLong(other, base + 40, 1, op);
            window.fetchAndOpInt(other, base + 48, 1, op);
            window.fetchAndOpDouble(other, base + 56, 1, op);
            window.compareAndSwapLong(other, base + 64, 0, step);
            window.compareAndSwapInt(other, base + 72, 0, step);
        }
    }
}
