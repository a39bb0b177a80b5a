package dev.oriel.bench.workloads;

import dev.oriel.ipc.Channel;
import dev.oriel.ipc.Receiver;
import dev.oriel.ipc.Sender;
import dev.oriel.jmh.Endpoint;
import dev.oriel.jmh.Workload;
import java.util.function.LongConsumer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.MessageHandler;

/** Messages of four longs, written in place, of which the receiver reads the last. {@code AeronIpc} does the same. */
public final class Channels implements MessageHandler {
    public static final int MESSAGE_BYTES = 32;
    public static final int POLL_LIMIT = 256;

    private static final int TYPE = 1;

    private long sum;

    Channels(Rig rig) {
        rig.onClose(() -> OneSided.sink = sum);
    }

    public static Workload roundTrip(Rig rig) {
        Sender sender = sender(rig);
        Receiver receiver = receiver(rig);
        MessageHandler handler = new Channels(rig);
        boolean leads = rig.leads();
        return steps -> {
            for (int i = 0; i < steps; i++) {
                if (leads) {
                    send(sender, i);
                }
                receiver.receive(handler, 1);
                if (!leads) {
                    send(sender, i);
                }
            }
        };
    }

    public static Endpoint endpoint(Rig rig) {
        return new StampedMessages(sender(rig), receiver(rig));
    }

    public static Workload stream(Rig rig) {
        return stream(rig, channel(0, 1));
    }

    public static Workload fanOut(Rig rig) {
        return stream(rig, Channel.fanOut("bench-fan-out", 0));
    }

    private static Workload stream(Rig rig, Channel channel) {
        if (rig.leads()) {
            Sender sender = channel.openSender(rig.comm());
            rig.onClose(sender::close);
            rig.comm().barrier(); // a subscriber gets only what is sent after it has come
            return steps -> {
                for (int i = 0; i < steps; i++) {
                    send(sender, i);
                }
            };
        }
        Receiver receiver = channel.openReceiver(rig.comm());
        rig.onClose(receiver::close);
        rig.comm().barrier();
        MessageHandler handler = new Channels(rig);
        return steps -> {
            for (int left = steps; left > 0; ) {
                left -= receiver.receive(handler, Math.min(left, POLL_LIMIT));
            }
        };
    }

    private static Channel channel(int from, int to) {
        return Channel.oneToOne("bench-" + from, from, to);
    }

    private static Sender sender(Rig rig) {
        Sender sender = channel(rig.comm().rank(), rig.next()).openSender(rig.comm());
        rig.onClose(sender::close);
        return sender;
    }

    private static Receiver receiver(Rig rig) {
        Receiver receiver = channel(rig.next(), rig.comm().rank()).openReceiver(rig.comm());
        rig.onClose(receiver::close);
        return receiver;
    }

    static void send(Sender sender, long value) {
        fill(sender.claim(TYPE, MESSAGE_BYTES), 0, value);
        sender.commit();
    }

    public static void fill(MutableDirectBuffer message, int offset, long value) {
        for (int field = 0; field < MESSAGE_BYTES; field += Long.BYTES) {
            message.putLong(offset + field, value);
        }
    }

    @Override
    public void onMessage(int type, MutableDirectBuffer buffer, int offset, int length) {
        sum += buffer.getLong(offset + length - Long.BYTES);
    }

    private static final class StampedMessages implements Endpoint, MessageHandler {
        private final Sender sender;
        private final Receiver receiver;
        private LongConsumer stamps = _ -> {};

        StampedMessages(Sender sender, Receiver receiver) {
            this.sender = sender;
            this.receiver = receiver;
        }

        @Override
        public boolean offer(long stamp) {
            MutableDirectBuffer message = sender.tryClaim(TYPE, MESSAGE_BYTES);
            if (message == null) {
                return false;
            }
            fill(message, 0, stamp);
            sender.commit();
            return true;
        }

        @Override
        public void poll(LongConsumer consumer) {
            stamps = consumer;
            receiver.poll(this, POLL_LIMIT);
        }

        @Override
        public void onMessage(int type, MutableDirectBuffer buffer, int offset, int length) {
            stamps.accept(buffer.getLong(offset + length - Long.BYTES));
        }
    }
}
