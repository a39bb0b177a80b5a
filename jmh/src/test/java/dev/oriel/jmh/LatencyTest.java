package dev.oriel.jmh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Communicator;
import dev.oriel.ErrorClass;
import dev.oriel.RankFailedException;
import dev.oriel.RmaException;
import dev.oriel.ipc.Channel;
import dev.oriel.ipc.Receiver;
import dev.oriel.ipc.Sender;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;
import javax.xml.parsers.DocumentBuilderFactory;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogProcessor;
import org.HdrHistogram.HistogramLogReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class LatencyTest {
    private static final Duration BRIEF = Duration.ofMillis(100);
    private static final AtomicBoolean CLOSED = new AtomicBoolean();

    private static class OverChannels implements Endpoint {
        private final Sender sender;
        private final Receiver receiver;

        OverChannels(Communicator comm) {
            int own = comm.rank();
            sender = Channel.oneToOne("from-" + own, own, 1 - own).openSender(comm);
            receiver = Channel.oneToOne("from-" + (1 - own), 1 - own, own).openReceiver(comm);
        }

        @Override
        public boolean offer(long stamp) {
            return sender.trySend(1, MemorySegment.ofArray(new long[] {stamp}));
        }

        @Override
        public void poll(LongConsumer stamps) {
            receiver.poll((_, buffer, offset, _) -> stamps.accept(buffer.getLong(offset)), 16);
        }

        @Override
        public void close() {
            sender.close();
            receiver.close();
        }
    }

    /** Refuses the first of every 100 messages until 80 ms after it was due. */
    private static final class Stalling extends OverChannels {
        private long sent;

        Stalling(Communicator comm) {
            super(comm);
        }

        @Override
        public boolean offer(long stamp) {
            boolean taken = (sent % 100 != 0 || System.nanoTime() - stamp > 80_000_000) && super.offer(stamp);
            sent += taken ? 1 : 0;
            return taken;
        }
    }

    @Test
    void aStallCountsAgainstEveryMessageThatWasDue() {
        try (BenchmarkJob job = BenchmarkJob.unpinned(2)) {
            for (Histogram latencies : List.of(
                    Latency.oneWay(job, Stalling::new, BRIEF, 1000).get(1000),
                    Latency.roundTrip(job, Stalling::new, BRIEF, 1000).get(1000))) {
                assertThat(latencies.getTotalCount()).isEqualTo(100);
                assertThat(latencies.getValueAtPercentile(50)).isGreaterThan(29_000_000);
            }
        }
    }

    @Test
    void everyMessageOfEveryRateIsTimedEvenWhenBothDirectionsAreFull() {
        try (BenchmarkJob job = BenchmarkJob.unpinned(2)) {
            assertThat(Latency.roundTrip(job, OverChannels::new, Duration.ofNanos(200_000), 1_000_000_000, 1, 50_000))
                    .extractingFromEntries(
                            run -> run.getKey() + ": " + run.getValue().getTotalCount())
                    .containsExactly("1: 1", "50000: 10", "1000000000: 200000");

            assertThatThrownBy(() -> Latency.oneWay(job, OverChannels::new, BRIEF, 10, 0))
                    .hasMessageContaining("[10, 0]");
            assertThatThrownBy(() -> Latency.oneWay(job, OverChannels::new, Duration.ZERO, 10))
                    .hasMessageContaining("PT0S");
        }
        try (BenchmarkJob job = BenchmarkJob.unpinned(1)) {
            assertThatThrownBy(() -> Latency.oneWay(job, OverChannels::new, BRIEF, 10))
                    .hasMessageContaining("2 ranks, not 1");
        }
    }

    @Test
    void aServerMayReplyByItself() {
        try (BenchmarkJob job = BenchmarkJob.unpinned(2)) {
            Endpoint.Factory serving = comm -> new OverChannels(comm) {
                @Override
                public void poll(LongConsumer stamps) {
                    super.poll(comm.rank() == 0 ? stamps : this::offer);
                }
            };
            assertThat(Latency.roundTrip(job, serving, BRIEF, 1000).get(1000).getTotalCount())
                    .isEqualTo(100);
        }
    }

    @Test
    void lostMessagesEndTheRun() {
        try (BenchmarkJob job = BenchmarkJob.unpinned(2)) {
            Endpoint.Factory lossy = comm -> new OverChannels(comm) {
                private int offered;

                @Override
                public boolean offer(long stamp) {
                    return ++offered == 3 || super.offer(stamp);
                }
            };
            assertThatThrownBy(() -> Latency.oneWay(job, lossy, BRIEF, 2000)).hasMessageContaining("9 of 10");
        }
    }

    @Test
    void aReceiverThatThrowsEndsTheRun() {
        try (BenchmarkJob job = BenchmarkJob.unpinned(2)) {
            Endpoint.Factory broken = comm -> new OverChannels(comm) {
                @Override
                public void poll(LongConsumer stamps) {
                    throw new IllegalStateException("a broken endpoint");
                }
            };
            assertThatThrownBy(() -> Latency.oneWay(job, broken, BRIEF, 100)).isInstanceOf(RankFailedException.class);
        }
    }

    @Test
    void aDuplicateDoesNotStandInForAnotherMessage() {
        Endpoint.Factory repeating = comm -> new OverChannels(comm) {
            private long first;
            private int offered;

            @Override
            public boolean offer(long stamp) {
                first = ++offered == 1 ? stamp : first;
                return super.offer(offered == 2 ? first : stamp);
            }
        };
        try (BenchmarkJob job = BenchmarkJob.unpinned(2)) {
            assertThatThrownBy(() -> Latency.oneWay(job, repeating, BRIEF, 2000))
                    .hasMessageContaining("exactly once");
        }
    }

    @Test
    void anEndpointCannotHideAStallBehindItsOwnStamps() {
        Endpoint.Factory restamping = comm -> new OverChannels(comm) {
            @Override
            public boolean offer(long stamp) {
                return super.offer(System.nanoTime());
            }
        };
        try (BenchmarkJob job = BenchmarkJob.unpinned(2)) {
            assertThatThrownBy(() -> Latency.roundTrip(job, restamping, BRIEF, 2000))
                    .hasMessageContaining("unchanged");
        }
    }

    @Test
    void anInterruptEndsARunOfADay() {
        Endpoint.Factory interrupting = comm -> new OverChannels(comm) {
            @Override
            public boolean offer(long stamp) {
                Thread.currentThread().interrupt();
                return true;
            }
        };
        try (BenchmarkJob job = BenchmarkJob.unpinned(2)) {
            assertThatThrownBy(() -> Latency.oneWay(job, interrupting, Duration.ofDays(1), 1_000_000_000))
                    .isInstanceOfSatisfying(
                            RmaException.class, e -> assertThat(e.errorClass()).isEqualTo(ErrorClass.INTERRUPTED));
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void anEndpointIsClosedWhenTheOtherRankHasNone() {
        Endpoint.Factory lopsided = comm -> comm.rank() == 1
                ? null
                : new Endpoint() {
                    @Override
                    public boolean offer(long stamp) {
                        return false;
                    }

                    @Override
                    public void poll(LongConsumer stamps) {}

                    @Override
                    public void close() {
                        CLOSED.set(true);
                    }
                };
        try (BenchmarkJob job = BenchmarkJob.unpinned(2)) {
            assertThatThrownBy(() -> Latency.oneWay(job, lopsided, BRIEF, 100)).isInstanceOf(RankFailedException.class);
        }
        assertThat(CLOSED).isTrue();
    }

    @Test
    void aReportIsReadByHdrHistogramAndKeepsNamesAsText(@TempDir Path folder) throws Exception {
        Histogram histogram = new Histogram(3);
        histogram.recordValueWithCount(200, 998);
        histogram.recordValueWithCount(3_000_000, 2);
        histogram.setStartTimeStamp(1_700_000_000_000L);
        histogram.setEndTimeStamp(1_700_000_001_000L);
        SortedMap<Integer, Histogram> byRate = new TreeMap<>(Map.of(1000, histogram));
        LatencyReport report = new LatencyReport().add("../a <b> & c", byRate);
        assertThat(report.toString().replaceAll(" +", " "))
                .contains("| 1,000 | 200 ns | 200 ns | 200 ns | 3 ms | 3 ms |");
        assertThatThrownBy(() -> report.add("../a <b> & c", byRate)).hasMessageContaining("already");

        report.write(folder);
        try (HistogramLogReader log = new HistogramLogReader(
                folder.resolve("..%2Fa+%3Cb%3E+%26+c-1000.hlog").toFile())) {
            assertThat(log.nextIntervalHistogram()).isEqualTo(histogram);
        }
        assertThat(DocumentBuilderFactory.newDefaultInstance()
                        .newDocumentBuilder()
                        .parse(folder.resolve("percentiles.svg").toFile())
                        .getDocumentElement()
                        .getTextContent())
                .contains("../a <b> & c", "1,000 messages per second", "99.9%", "10 ms");
    }

    @Test
    void aReportTakesOddNamesAndHistogramsWithoutTimes(@TempDir Path folder) throws Exception {
        LatencyReport report = new LatencyReport();
        report.write(folder);
        Histogram histogram = new Histogram(3);
        SortedMap<Integer, Histogram> byRate = new TreeMap<>(Map.of(1, histogram));
        assertThatThrownBy(() -> report.add("empty", byRate)).hasMessageContaining("without values");

        histogram.recordValueWithCount(200, 7);
        report.add("a|b\nc", byRate).add("" + (char) 0xD800 + (char) 0xFFFF, byRate);
        assertThat(report.toString()).contains("| a\\|b c |");
        report.write(folder);
        DocumentBuilderFactory.newDefaultInstance()
                .newDocumentBuilder()
                .parse(folder.resolve("percentiles.svg").toFile());
        Path log = folder.resolve("a%7Cb%0Ac-1.hlog");
        assertThat(Files.readString(log)).contains("\n0.000,0.000,");
        Thread processor = new HistogramLogProcessor(
                new String[] {"-i", log.toString(), "-o", folder.resolve("out").toString()});
        processor.start();
        processor.join();
        assertThat(Files.readString(folder.resolve("out.hgrm"))).containsPattern("Total count += +7");
    }
}
