package dev.oriel.examples.market;

import dev.oriel.Communicator;
import dev.oriel.JobOptions;
import dev.oriel.RmaException;
import dev.oriel.examples.Example;
import dev.oriel.examples.Options;
import dev.oriel.examples.UsageException;
import dev.oriel.examples.market.Status.Word;
import dev.oriel.launch.Launcher;
import dev.oriel.launch.RunningJob;
import java.util.concurrent.TimeUnit;

/**
 * A {@link Publisher} keeps a {@link Book} of quotes, and {@link Reader}s follow it, while a drill kills and restarts
 * one reader and then the publisher.
 *
 * <p>These are services: each enters the job and its windows by name, whenever it starts, and no call is collective.
 * Rank 0 is the publisher, the next are the readers, and the last is the launcher's own JVM, which runs the drill.
 *
 * <p>The drill kills a reader with SIGKILL and restarts it. Then it has the publisher stop halfway through a quote,
 * kills it, lets every reader read the whole book, and restarts it too. Readers sleep in {@code awaitSignal}, which
 * also tells them of the publisher's death, and verify a checksum on every quote.
 */
public final class MarketData implements Example {
    private static final int VICTIM = 1;

    private final int quotes;
    private final long pauseNanos;

    public MarketData(Options options) {
        quotes = options.integer("--quotes", 5_000, 1, Integer.MAX_VALUE, "Quotes to read before and after each kill");
        pauseNanos = TimeUnit.MICROSECONDS.toNanos(
                options.integer("--pause", 20, 0, 1_000_000, "Microseconds between two quotes, at least"));
    }

    @Override
    public int launch(Launcher launcher, int readers) {
        if (readers < 1) {
            throw new UsageException("There must be at least one reader, not " + readers);
        }
        int drill = readers + 1;
        try (RunningJob job = launcher.keepGoing(true).start(1 + readers)) {
            JobOptions options = JobOptions.defaults().withDirectory(job.directory());
            try (Communicator comm = Communicator.open(job.name(), drill, drill + 1, options);
                    Status status = new Status(comm)) {
                status.increment(drill, Word.STARTS);
                runDrill(job, status, readers);
            } catch (RmaException e) {
                System.err.println("The drill has failed: " + e.getMessage());
                job.close();
                return Math.max(1, job.await());
            }
            return job.await();
        }
    }

    private void runDrill(RunningJob job, Status status, int readers) {
        for (int service = 0; service <= readers; service++) {
            status.awaitStart(service, 1);
        }
        letAllRead(status, readers);

        kill(job, VICTIM);
        job.restart(VICTIM);
        status.awaitStart(VICTIM, 2);
        letAllRead(status, readers);

        status.set(Publisher.RANK, Word.ORDER, Publisher.STALL);
        status.awaitAtLeast(Publisher.RANK, Word.STALLED, 1);
        kill(job, Publisher.RANK);
        for (int reader = 1; reader <= readers; reader++) {
            status.awaitAtLeast(reader, Word.OUTAGES, 1);
        }
        status.set(Publisher.RANK, Word.ORDER, Publisher.RUN);
        job.restart(Publisher.RANK);
        letAllRead(status, readers);

        status.set(Publisher.RANK, Word.ORDER, Publisher.CLOSE);
    }

    private void letAllRead(Status status, int readers) {
        long[] goals = new long[1 + readers];
        for (int reader = 1; reader <= readers; reader++) {
            goals[reader] = status.get(reader, Word.READ) + quotes;
        }
        for (int reader = 1; reader <= readers; reader++) {
            status.awaitAtLeast(reader, Word.READ, goals[reader]);
        }
    }

    /** SIGKILL: the service gets no chance to tidy up. */
    private static void kill(RunningJob job, int rank) {
        ProcessHandle process = job.process(rank);
        process.destroyForcibly();
        process.onExit().join();
    }

    @Override
    public void run() {
        int rank = Integer.parseInt(variable("ORIEL_RANK"));
        int drill = Integer.parseInt(variable("ORIEL_SIZE"));
        try (Communicator comm = Communicator.open(variable("ORIEL_JOB"), rank, drill + 1);
                Book book = new Book(comm);
                Status status = new Status(comm)) {
            status.awaitStart(drill, 1);
            status.increment(rank, Word.STARTS);
            if (rank == Publisher.RANK) {
                Publisher.run(book, status, pauseNanos);
                ClosingReport.checkAndPrint(book, status, drill - 1);
            } else {
                new Reader(book, status, rank).run();
            }
        }
    }

    private static String variable(String name) {
        String value = System.getenv(name);
        if (value == null) {
            throw new UsageException(name + " is not set. Start this with: oriel example market");
        }
        return value;
    }
}
