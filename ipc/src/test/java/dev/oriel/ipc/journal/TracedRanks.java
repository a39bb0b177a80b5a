package dev.oriel.ipc.journal;

import dev.oriel.Communicator;
import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import dev.oriel.testing.Suite.RankBody;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;

/** JVMs that keep a journal, used for one job after another. */
final class TracedRanks implements AutoCloseable {
    /** What a check has said. */
    record Verdict(boolean race, String report, List<String> damage) {}

    private final Path inbox = newDirectory();
    private final List<Peer> peers = new ArrayList<>();

    static Path newDirectory() {
        return Suite.directory().resolve("trace-" + Suite.newJobName());
    }

    static Verdict check(Path directory) throws IOException {
        try (Journal journal = new Journal(directory)) {
            StringWriter report = new StringWriter();
            boolean race = journal.check(new PrintWriter(report));
            return new Verdict(race, report.toString(), journal.damage());
        }
    }

    static String summary(Path directory) throws IOException {
        try (Journal journal = new Journal(directory)) {
            StringWriter summary = new StringWriter();
            journal.summarize(new PrintWriter(summary));
            return summary.toString();
        }
    }

    static Path queueFile(Path folder) throws IOException {
        try (var files = Files.newDirectoryStream(folder, "*" + QueueFile.SUFFIX)) {
            return files.iterator().next();
        }
    }

    /** Starts a JVM that the caller closes. */
    Peer newPeer() {
        return Suite.peer()
                .jvmOptions(new ChronicleTracer().jvmOptions().toArray(String[]::new))
                .environment("ORIEL_TRACE", inbox.toString())
                .environment("ORIEL_TRACE_SITES", "true")
                .start();
    }

    Peer peer(int index) {
        while (peers.size() <= index) {
            peers.add(newPeer());
        }
        return peers.get(index);
    }

    /** Runs a job, and returns its journal. */
    Path run(int size, RankBody body) throws IOException {
        String job = Suite.newJobName();
        List<Future<?>> results = new ArrayList<>();
        for (int rank = 0; rank < size; rank++) {
            int own = rank;
            results.add(peer(rank).submitAction(() -> {
                try (Communicator comm = Communicator.join(job, own, size)) {
                    body.run(comm);
                }
            }));
        }
        for (int rank = 0; rank < size; rank++) {
            peer(rank).await(results.get(rank));
        }
        return takeJournal();
    }

    /** Returns what has been written since the last call. */
    Path takeJournal() throws IOException {
        return Files.move(inbox, newDirectory());
    }

    @Override
    public void close() {
        peers.forEach(Peer::close);
    }
}
