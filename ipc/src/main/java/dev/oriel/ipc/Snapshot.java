package dev.oriel.ipc;

import dev.oriel.ErrorClass;
import dev.oriel.JobOptions;
import dev.oriel.RankStatus;
import dev.oriel.RmaException;
import dev.oriel.internal.inspect.JobSnapshot;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.memory.SharedFile;
import dev.oriel.internal.spi.Folders;
import dev.oriel.internal.sys.Descriptor;
import dev.oriel.ipc.map.MapLayout;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * The state of a job as {@code oriel inspect} and {@code oriel top} show it, for use in a health check. Any process
 * that may read the job can take a snapshot. Doing so writes nothing and blocks no rank. The job keeps running
 * meanwhile, so the figures are not all from the same instant.
 */
public final class Snapshot {
    /**
     * The state of one rank.
     *
     * @param stopped whether a signal or a debugger has suspended it. Always false for a rank in another PID namespace
     * @param longestWait how long its longest current wait for another process has lasted, or zero
     */
    public record Rank(int rank, RankStatus status, boolean stopped, Duration longestWait) {}

    /**
     * The messages that one receiver has not yet read from one sender. If the sender reuses the ring's memory while the
     * snapshot is taken, the figures are estimates.
     *
     * @param name the name of the channel or the server
     * @param session the session's id, or 0 in a channel
     * @param position how many bytes of the ring the receiver has consumed in all
     * @param bytes the space that the unread messages take in the ring
     */
    public record Backlog(
            String name, long session, int sender, int receiver, long position, long messages, long bytes) {
        /** The sender or receiver of a session whose server has not started yet. */
        public static final int NO_RANK = -1;
    }

    /** The value of a {@link Counter}. */
    public record CounterValue(String name, int rank, long value) {}

    private final List<Rank> ranks;
    private final List<String> channels = new ArrayList<>();
    private final List<String> servers = new ArrayList<>();
    private final List<Backlog> backlogs = new ArrayList<>();
    private final Map<String, Long> mapSizes = new TreeMap<>();
    private final List<CounterValue> counters = new ArrayList<>();

    private Snapshot(JobSnapshot job) {
        ranks = job.ranks().stream().map(Snapshot::rankOf).toList();
        for (JobSnapshot.Window window : job.windows()) {
            if (window.flavor().equals("named")) {
                try (SharedFile file = SharedFile.openIfPresent(Path.of(window.file()), Descriptor.Mode.READ)) {
                    if (file != null) {
                        read(
                                window,
                                new WindowCopy(file, window.parts().getFirst().offset()));
                    }
                }
            }
        }
    }

    /** As {@link #of(String, JobOptions)}, with the default options. */
    public static Snapshot of(String job) {
        return of(job, JobOptions.defaults());
    }

    /**
     * Takes a snapshot of a running job, or of a persistent job in which no rank is running.
     *
     * @param options where to look for the job
     * @throws RmaException of class {@code COMM} if there is no such job, and {@code IO} if it cannot be read
     */
    public static Snapshot of(String job, JobOptions options) {
        JobFolder folder = Folders.of(options, job);
        if (!folder.existsToRead()) {
            throw folder.noSuchJob();
        }
        JobSnapshot core = JobSnapshot.of(folder);
        String problem = core.problem();
        if (problem != null) {
            throw new RmaException(ErrorClass.IO, problem);
        }
        return new Snapshot(core);
    }

    private static Rank rankOf(JobSnapshot.Rank rank) {
        RankStatus.State state = RankStatus.State.valueOf(rank.state().toUpperCase(Locale.ROOT));
        int incarnation = state == RankStatus.State.ABSENT ? 0 : rank.incarnation();
        return new Rank(
                rank.rank(),
                new RankStatus(state, incarnation, rank.label()),
                rank.stopped(),
                Duration.ofMillis(rank.longestWaitMillis()));
    }

    private void read(JobSnapshot.Window window, WindowCopy memory) {
        if (window.sparse() && window.schema() == MapLayout.SCHEMA) {
            mapSizes.put(window.name(), MapLayout.sizeIn(memory::word));
        } else if (window.sparse() && window.schema() == ServerLayout.SCHEMA) {
            servers.add(window.name());
            backlogs.addAll(new Backlogs(memory, window.name()).ofServer());
        } else if (window.sparse() && window.schema() == CounterLayout.SCHEMA) {
            ranks.forEach(rank -> readCounters(memory, rank.rank()));
        } else {
            readIfChannel(window, memory);
        }
    }

    private void readCounters(WindowCopy memory, int rank) {
        for (int slot = 0; slot < CounterLayout.SLOTS_PER_RANK; slot++) {
            ByteBuffer bytes = memory.bytes(CounterLayout.slotOffset(rank, slot), CounterLayout.SLOT_BYTES);
            String name = CounterLayout.nameIn(bytes);
            if (name == null) {
                return;
            }
            counters.add(new CounterValue(name, rank, bytes.getLong(CounterLayout.VALUE_OFFSET)));
        }
    }

    private void readIfChannel(JobSnapshot.Window window, WindowCopy memory) {
        ChannelDescription channel =
                ChannelDescription.read(memory.bytes(ChannelLayout.DESCRIPTION_OFFSET, ChannelDescription.LENGTH));
        int version = window.sparse() ? ChannelLayout.VERSION : 1;
        if (channel.schema(version) == window.schema() && channel.senders().length > 0) {
            channels.add(window.name());
            backlogs.addAll(new Backlogs(memory, window.name())
                    .ofChannel(channel, channel.layout(version, ranks.size()), window.openIn()));
        }
    }

    /** Returns all ranks, in order. */
    public List<Rank> ranks() {
        return ranks;
    }

    /**
     * Returns the names of the channels. A channel that was created by release 0.1.0 is listed only after this release
     * has opened one of its ends.
     */
    public List<String> channels() {
        return List.copyOf(channels);
    }

    /** Returns the names under which servers listen, have listened, or are awaited by clients. */
    public List<String> servers() {
        return List.copyOf(servers);
    }

    /**
     * Returns a backlog for each sender of a channel, each subscriber that is present, and each direction of a session.
     */
    public List<Backlog> backlogs() {
        return List.copyOf(backlogs);
    }

    /** Returns the number of entries in each {@link SharedMap}, by name. */
    public Map<String, Long> mapSizes() {
        return Collections.unmodifiableMap(mapSizes);
    }

    /** Returns the counters of all ranks. */
    public List<CounterValue> counters() {
        return List.copyOf(counters);
    }
}
