package dev.oriel.bench.workloads;

import dev.oriel.Window;
import dev.oriel.ipc.SharedMap;
import dev.oriel.jmh.Workload;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;

/** Work on a shared map with keys of 16 bytes and values of 64, each in a {@code byte[]} that is used again. */
public final class Maps {
    static final int KEY_BYTES = 16;
    static final int VALUE_BYTES = 64;

    private static final String NAME = "bench-map";

    private Maps() {}

    /** One process's hold on a map. Its calls work on the arrays that it was opened with. */
    public interface Store {
        void get();

        void put();

        /** Closes the map, and removes it if this rank leads. */
        void remove();
    }

    /** Opens a map, for which it may use the number of entries to come. */
    public interface Maker {
        Store open(Rig rig, int entries, byte[] key, byte[] value);
    }

    /** Gets or puts keys at random, all of which are there. */
    public static Workload access(Rig rig, Maker maker, int entries, int percentGets, boolean everyRank) {
        if (!rig.leads() && !everyRank) {
            return _ -> {};
        }
        ByteBuffer key = ByteBuffer.allocate(KEY_BYTES);
        Store store = maker.open(rig, entries, key.array(), new byte[VALUE_BYTES]);
        rig.onClose(store::remove);
        if (rig.leads()) {
            fill(store, key, entries);
        }
        if (everyRank) {
            rig.comm().barrier();
        }
        SplittableRandom random = new SplittableRandom(rig.comm().rank());
        return steps -> {
            for (int i = 0; i < steps; i++) {
                long bits = random.nextLong();
                setKey(key, ((bits >>> Integer.SIZE) * entries) >>> Integer.SIZE);
                if ((Integer.toUnsignedLong((int) bits) * 100) >>> Integer.SIZE < percentGets) {
                    store.get();
                } else {
                    store.put();
                }
            }
        };
    }

    /** A step creates a map, fills it and removes it. */
    public static Workload filling(Rig rig, Maker maker, int entries) {
        ByteBuffer key = ByteBuffer.allocate(KEY_BYTES);
        return steps -> {
            for (int i = 0; i < steps; i++) {
                Store store = maker.open(rig, entries, key.array(), new byte[VALUE_BYTES]);
                fill(store, key, entries);
                store.remove();
            }
        };
    }

    private static void fill(Store store, ByteBuffer key, int entries) {
        for (long number = 0; number < entries; number++) {
            setKey(key, number);
            store.put();
        }
    }

    private static void setKey(ByteBuffer key, long number) {
        key.putLong(0, number).putLong(Long.BYTES, ~number);
    }

    public static Store oriel(Rig rig, byte[] keyBytes, byte[] valueBytes) {
        SharedMap map = SharedMap.open(rig.comm(), NAME);
        MemorySegment key = MemorySegment.ofArray(keyBytes);
        MemorySegment value = MemorySegment.ofArray(valueBytes);
        return new Store() {
            @Override
            public void get() {
                if (map.get(key, value) == SharedMap.ABSENT) {
                    throw new IllegalStateException("A key is missing");
                }
            }

            @Override
            public void put() {
                map.put(key, value);
            }

            @Override
            public void remove() {
                map.close();
                if (rig.leads()) {
                    Window.remove(rig.comm(), NAME);
                }
            }
        };
    }
}
