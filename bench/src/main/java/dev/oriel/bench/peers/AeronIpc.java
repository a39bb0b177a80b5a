package dev.oriel.bench.peers;

import dev.oriel.affinity.Pinning;
import dev.oriel.bench.workloads.Channels;
import dev.oriel.bench.workloads.OneSided;
import dev.oriel.bench.workloads.Rig;
import dev.oriel.jmh.Endpoint;
import dev.oriel.jmh.Workload;
import io.aeron.Aeron;
import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.Publication;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.BufferClaim;
import io.aeron.logbuffer.FragmentHandler;
import io.aeron.logbuffer.Header;
import java.util.List;
import java.util.function.LongConsumer;
import org.agrona.DirectBuffer;

/**
 * The work of {@link Channels} on Aeron, in its fastest form: exclusive publications, claims, one image polled
 * directly, and spinning. Rank 0 embeds the media driver. Each rank publishes on the stream of its own number,
 * and all the others subscribe to that of rank 0.
 */
public final class AeronIpc implements FragmentHandler {
    /** The driver must advance the publisher's limit once in half a term, and has no core to itself here. */
    private static final String CHANNEL = "aeron:ipc?term-length=16m";

    private final Rig rig;
    private final ExclusivePublication publication;
    private final Image image;
    private final BufferClaim claim = new BufferClaim();
    /** Whether the ranks outnumber the CPUs, so that a waiting one has to yield. */
    private final boolean crowded;

    private long sum;

    private AeronIpc(Rig rig) {
        this.rig = rig;
        String folder = "/dev/shm/aeron-" + rig.comm().jobName();
        List<Integer> cpus = Pinning.cpus();
        Pinning.unpin(); // Aeron's threads would inherit the one CPU
        crowded = rig.comm().size() > Pinning.cpus().size();
        if (rig.leads()) {
            MediaDriver driver = MediaDriver.launch(new MediaDriver.Context()
                    .aeronDirectoryName(folder)
                    .threadingMode(ThreadingMode.SHARED)
                    .termBufferSparseFile(false)
                    .dirDeleteOnShutdown(true));
            rig.onClose(driver::close);
        }
        rig.comm().barrier();
        rig.onClose(rig.comm()::barrier); // the clients leave before the driver
        Aeron aeron =
                Aeron.connect(new Aeron.Context().aeronDirectoryName(folder).preTouchMappedMemory(true));
        rig.onClose(aeron::close);
        rig.onClose(() -> OneSided.sink = sum);
        publication = aeron.addExclusivePublication(CHANNEL, rig.comm().rank());
        Subscription subscription = aeron.addSubscription(CHANNEL, rig.leads() ? 1 : 0);
        for (long spins = 1; !subscription.isConnected(); spins++) {
            idle(spins);
        }
        image = subscription.imageAtIndex(0);
        rig.comm().barrier();
        if (cpus.size() == 1) {
            Pinning.pin(cpus.getFirst());
        }
    }

    public static Workload roundTrip(Rig rig) {
        AeronIpc end = new AeronIpc(rig);
        boolean leads = rig.leads();
        return steps -> {
            for (int i = 0; i < steps; i++) {
                if (leads) {
                    end.send(i);
                }
                end.receive(1);
                if (!leads) {
                    end.send(i);
                }
            }
        };
    }

    public static Workload stream(Rig rig) {
        AeronIpc end = new AeronIpc(rig);
        if (rig.leads()) {
            return steps -> {
                for (int i = 0; i < steps; i++) {
                    end.send(i);
                }
            };
        }
        return end::receive;
    }

    public static Endpoint endpoint(Rig rig) {
        return new AeronIpc(rig).new StampedMessages();
    }

    private void send(long value) {
        for (long spins = 1; !trySend(value); spins++) {
            idle(spins);
        }
    }

    private boolean trySend(long value) {
        long outcome = publication.tryClaim(Channels.MESSAGE_BYTES, claim);
        if (outcome == Publication.CLOSED) {
            throw new IllegalStateException("Aeron has closed the publication");
        } else if (outcome < 0) {
            return false;
        }
        Channels.fill(claim.buffer(), claim.offset(), value);
        claim.commit();
        return true;
    }

    private void receive(int messages) {
        long spins = 0;
        for (int left = messages; left > 0; ) {
            int received = image.poll(this, Math.min(left, Channels.POLL_LIMIT));
            if (received == 0) {
                idle(++spins);
            }
            left -= received;
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // as Agrona's YieldingIdleStrategy does
    private void idle(long spins) {
        rig.checkPeers(spins);
        if (crowded) {
            Thread.yield();
        } else {
            Thread.onSpinWait();
        }
    }

    @Override
    public void onFragment(DirectBuffer buffer, int offset, int length, Header header) {
        sum += buffer.getLong(offset + length - Long.BYTES);
    }

    private final class StampedMessages implements Endpoint, FragmentHandler {
        private LongConsumer stamps = _ -> {};

        @Override
        public boolean offer(long stamp) {
            return trySend(stamp);
        }

        @Override
        public void poll(LongConsumer consumer) {
            stamps = consumer;
            image.poll(this, Channels.POLL_LIMIT);
        }

        @Override
        public void onFragment(DirectBuffer buffer, int offset, int length, Header header) {
            stamps.accept(buffer.getLong(offset + length - Long.BYTES));
        }
    }
}
