package dev.oriel.internal.trace;

import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/** The Flight Recorder's types for {@link Events}. Their names and fields are what users' tools ask for. */
@SuppressWarnings("UnusedVariable") // the recorder reads the fields
final class RecordedEvents {
    private RecordedEvents() {}

    @Category("Oriel")
    private abstract static class OfRank extends Event {
        String job = "";
        int rank;
        int incarnation;

        final void describe(String jobName, int jobRank, int number) {
            job = jobName;
            rank = jobRank;
            incarnation = number;
        }
    }

    @Name("dev.oriel.Join")
    @Label("Join")
    private static final class Join extends OfRank {}

    @Name("dev.oriel.Death")
    @Label("Death of a Peer")
    @StackTrace(false)
    private static final class Death extends OfRank {}

    @Name("dev.oriel.Recovery")
    @Label("Recovery")
    @Category("Oriel")
    private static final class Recovery extends Event {
        String job = "";
        String what = "";
    }

    @Name("dev.oriel.LongWait")
    @Label("Long Wait")
    @Category("Oriel")
    private static final class LongWait extends Event {
        String kind = "";

        @Timespan
        long waited;
    }

    static void joined(String job, int rank, int incarnation) {
        Join event = new Join();
        event.describe(job, rank, incarnation);
        event.commit();
    }

    static void sawDeath(String job, int rank, int incarnation) {
        Death event = new Death();
        event.describe(job, rank, incarnation);
        event.commit();
    }

    static void recovered(String job, String what) {
        Recovery event = new Recovery();
        event.job = job;
        event.what = what;
        event.commit();
    }

    static void waited(String kind, long nanos) {
        LongWait event = new LongWait();
        event.kind = kind;
        event.waited = nanos;
        event.commit();
    }
}
