package dev.oriel.bench.peers;

import dev.oriel.bench.workloads.Maps;
import dev.oriel.bench.workloads.Rig;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import net.openhft.chronicle.map.ChronicleMap;

/** Chronicle Map for {@link Maps}, in its fastest form: told all sizes in advance, and with no result from a put. */
public final class ChronicleMaps {
    private ChronicleMaps() {}

    public static Maps.Store open(Rig rig, int entries, byte[] key, byte[] value) {
        File file = new File("/dev/shm/chronicle-" + rig.comm().jobName());
        ChronicleMap<byte[], byte[]> map;
        try {
            map = ChronicleMap.of(byte[].class, byte[].class)
                    .entries(entries)
                    .constantKeySizeBySample(key)
                    .constantValueSizeBySample(value)
                    .putReturnsNull(true)
                    .checksumEntries(false)
                    .createPersistedTo(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Maps.Store() {
            @Override
            public void get() {
                if (map.getUsing(key, value) == null) {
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
                    file.delete();
                }
            }
        };
    }
}
