package dev.oriel.ipc;

import dev.oriel.internal.job.JobLayout;
import dev.oriel.internal.sys.Memory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;

/**
 * The ranks and capacity on which all ends of a channel must agree. A digest of them is the window's schema number.
 * Each end also stores the description in the window for monitoring tools, which check it against that digest.
 *
 * <pre>
 * 0  int      the capacity
 * 4  int      the receiver
 * 8  long[4]  a bit for each sender
 * </pre>
 *
 * @param senders in rising order
 * @param receiver a rank, {@link #ONE_TO_MANY} or {@link #FAN_OUT}
 */
@SuppressWarnings("ArrayRecordComponent") // never compared or changed
record ChannelDescription(int[] senders, int receiver, int capacity) {
    static final int ONE_TO_MANY = -1;
    static final int FAN_OUT = -2;

    private static final int SENDERS_OFFSET = 2 * Integer.BYTES;
    private static final int SENDER_WORDS = JobLayout.MAX_RANKS / Long.SIZE;
    static final int LENGTH = SENDERS_OFFSET + SENDER_WORDS * Long.BYTES;

    /** Any bytes will do. */
    static ChannelDescription read(ByteBuffer bytes) {
        int[] senders = BitSet.valueOf(bytes.slice(SENDERS_OFFSET, LENGTH - SENDERS_OFFSET)).stream()
                .toArray();
        return new ChannelDescription(senders, bytes.getInt(Integer.BYTES), bytes.getInt(0));
    }

    void write(long address) {
        BitSet bits = new BitSet();
        Arrays.stream(senders).forEach(bits::set);
        long[] words = Arrays.copyOf(bits.toLongArray(), SENDER_WORDS);
        Memory.putInt(address, capacity);
        Memory.putInt(address + Integer.BYTES, receiver);
        for (int i = 0; i < words.length; i++) {
            Memory.putLong(address + SENDERS_OFFSET + (long) i * Long.BYTES, words[i]);
        }
    }

    boolean hasSubscribers() {
        return receiver < 0;
    }

    ChannelLayout layout(int version, int ranks) {
        return new ChannelLayout(
                version, capacity, senders.length, hasSubscribers() ? ranks : 0, receiver == FAN_OUT ? 2 : 1);
    }

    long schema(int version) {
        long digest = mix(mix(mix(0, version), capacity), receiver);
        for (int sender : senders) {
            digest = mix(digest, sender);
        }
        return digest >>> 1;
    }

    private static long mix(long digest, int value) {
        return Long.rotateLeft((digest + value + 1) * 0x9e37_79b9_7f4a_7c15L, 29);
    }
}
