package dev.oriel.ipc.journal;

import java.io.Closeable;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.stream.Stream;

/** The queues in a directory, merged by time. It can be read once, by one of the three analyses. */
public final class Journal implements Closeable {
    private final List<RankQueue> queues = new ArrayList<>();
    private final Map<Long, String> windowNames = new HashMap<>();
    private final List<String> damage = new ArrayList<>();
    private long records;
    private long now;

    /** Opens every queue that it can; {@link #damage} tells of the others. */
    public Journal(Path directory) throws IOException {
        for (Path folder : queuesIn(directory)) {
            try {
                add(RankQueue.open(folder, queues.size(), windowNames));
            } catch (IOException e) {
                damage.add("Cannot read " + folder + ": " + e.getMessage());
            }
        }
    }

    /** Returns the folders of a directory's queues; none if it is not a directory. */
    public static List<Path> queuesIn(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.filter(entry -> String.valueOf(entry.getFileName()).startsWith(RecordLayout.FOLDER_PREFIX))
                    .filter(Files::isDirectory)
                    .sorted()
                    .toList();
        }
    }

    private void add(RankQueue queue) throws IOException {
        if (!queues.isEmpty()
                && !queue.rank.boot().equals(queues.getFirst().rank.boot())) {
            queue.close();
            throw new IOException("it is from another host or boot than " + queues.getFirst().folder);
        }
        queues.add(queue);
    }

    /** Prints the races and what was not judged, and returns whether there was a race. */
    public boolean check(PrintWriter out) {
        Findings findings = new Findings(this);
        replay(new RaceCheck(ranks(), findings));
        findings.print(out);
        return findings.hasRace();
    }

    /** Prints the bytes between each pair of ranks, and the time that each spent waiting. */
    public void summarize(PrintWriter out) {
        Summary summary = new Summary(this);
        replay(summary);
        summary.print(out);
    }

    /** Writes the epochs and waits in the Trace Event Format. */
    public void writeTimeline(Writer out) throws IOException {
        Timeline timeline = new Timeline(this, out);
        replay(timeline);
        timeline.finish();
    }

    /** Returns a sentence on each queue that could not be read to its end. */
    public List<String> damage() {
        return List.copyOf(damage);
    }

    void replay(Analysis analysis) {
        PriorityQueue<RankQueue> waiting = new PriorityQueue<>(Comparator.comparingLong(queue -> queue.time));
        waiting.addAll(queues);
        for (RankQueue queue = waiting.poll(); queue != null; queue = waiting.poll()) {
            now = queue.time;
            show(queue, analysis);
            if (queue.step == RankQueue.Step.BEGIN || queue.step == RankQueue.Step.EVENT) {
                queue.advance();
                waiting.add(queue);
            }
        }
    }

    private void show(RankQueue queue, Analysis analysis) {
        switch (queue.step) {
            case BEGIN -> analysis.begin(queue.rank);
            case EVENT -> {
                records++;
                analysis.accept(Objects.requireNonNull(queue.event));
            }
            case LEFT -> analysis.end(queue.rank, true);
            case VANISHED -> analysis.end(queue.rank, false);
            case DAMAGED -> {
                damage.add("Cannot read all of " + queue.folder + ": " + queue.damage);
                analysis.lose(queue.rank);
            }
        }
    }

    List<Rank> ranks() {
        return queues.stream().map(queue -> queue.rank).toList();
    }

    /** Returns what to call a window. Those without a name are numbered in the order of their creation. */
    String windowName(long id) {
        return windowNames.getOrDefault(id, "a window");
    }

    /** Returns how many events have been shown. */
    long records() {
        return records;
    }

    /** Returns the time that the replay has come to. */
    long now() {
        return now;
    }

    @Override
    public void close() throws IOException {
        for (RankQueue queue : queues) {
            queue.close();
        }
    }
}
