package dev.oriel.ipc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.ErrorClass;
import dev.oriel.Group;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import java.util.ArrayList;
import java.util.List;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Numbered messages whose type, length and every byte follow from their number, so that any damage shows. */
public final class Messages {
    public static final int SMALL_RING = 1024;

    private Messages() {}

    public static int typeOf(long number) {
        return 1 + (int) (number % 7);
    }

    /** From 8 to 128 bytes, the most that a small ring takes. */
    public static int lengthOf(long number) {
        return Long.BYTES + (int) (number * 37 % 121);
    }

    public static void write(MutableDirectBuffer buffer, long number) {
        buffer.putLong(0, number);
        for (int i = Long.BYTES; i < lengthOf(number); i++) {
            buffer.putByte(i, (byte) (number + i));
        }
    }

    public static long read(int type, DirectBuffer buffer, int index, int length) {
        long number = buffer.getLong(index);
        boolean whole = type == typeOf(number) && length == lengthOf(number);
        for (int i = Long.BYTES; whole && i < length; i++) {
            whole = buffer.getByte(index + i) == (byte) (number + i);
        }
        if (!whole) {
            throw new AssertionError("Message " + number + " is damaged");
        }
        return number;
    }

    static void send(Sender sender, long from, long to) {
        for (long number = from; number < to; number++) {
            write(sender.claim(typeOf(number), lengthOf(number)), number);
            sender.commit();
        }
    }

    /** Sends until the ring is full, and returns the number that did not fit. */
    static long fill(Sender sender, long from) {
        long number = from;
        for (MutableDirectBuffer room; (room = sender.tryClaim(typeOf(number), lengthOf(number))) != null; number++) {
            write(room, number);
            sender.commit();
        }
        return number;
    }

    /** Receives exactly these messages, in order. */
    static void expect(Receiver receiver, long from, long to) {
        long[] next = {from};
        while (next[0] < to) {
            receiver.receive(
                    (type, buffer, index, length) ->
                            assertThat(read(type, buffer, index, length)).isEqualTo(next[0]++),
                    (int) (to - next[0]));
        }
    }

    static List<Long> poll(Receiver receiver) {
        List<Long> numbers = new ArrayList<>();
        receiver.poll(
                (type, buffer, index, length) -> numbers.add(read(type, buffer, index, length)), Integer.MAX_VALUE);
        return numbers;
    }

    static void assertRefused(ErrorClass errorClass, String words, ThrowingCallable call) {
        assertThatThrownBy(call)
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(
                        RmaException.class, e -> assertThat(e.errorClass()).isEqualTo(errorClass));
    }

    static void assertBlames(Group ranks, String words, ThrowingCallable call) {
        assertThatThrownBy(call)
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(
                        RankFailedException.class, e -> assertThat(e.ranks()).isEqualTo(ranks));
    }
}
