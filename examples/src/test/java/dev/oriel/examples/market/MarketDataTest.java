package dev.oriel.examples.market;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.examples.Examples;
import dev.oriel.examples.Examples.WithOneTwoAndFiveRanks;
import dev.oriel.junit.RankTest;
import java.util.SplittableRandom;

class MarketDataTest {
    @WithOneTwoAndFiveRanks
    void aReaderAndThePublisherAreKilledAndComeBack(int readers) throws Exception {
        assertThat(Examples.output("market", readers, "--quotes", "200", "--pause", "500"))
                .contains("publisher: starts 2", "reader 1: starts 2", "No reader saw a torn quote")
                .containsPattern("reader " + readers + ": starts \\d, outages [1-9]")
                .containsPattern("under .* 100.00% #");
    }

    @RankTest(ranks = 1)
    void halfAQuoteIsNeverSeenAndItsSuccessorNeedsNoRepair(Communicator comm) {
        try (Book book = new Book(comm)) {
            SplittableRandom random = new SplittableRandom(1);
            long[] last = new long[Quote.WORDS];
            long[] seen = new long[Quote.WORDS];
            for (int words = 0; words <= Quote.WORDS; words++) {
                long[] next = random.longs(Quote.WORDS).toArray();
                book.stage(7, random.longs(Quote.WORDS).toArray(), words);
                assertThat(book.read(7, seen)).isEqualTo(words);
                assertThat(seen).isEqualTo(last);
                book.stage(7, next, Quote.WORDS);
                book.commit(7);
                last = next;
            }
        }
    }

    @RankTest(ranks = 2)
    void aReaderThatRacesTheWriterOnOneInstrumentSeesOnlyWholeQuotes(Communicator comm) {
        try (Book book = new Book(comm)) {
            SplittableRandom random = new SplittableRandom(1);
            long[] quote = new long[Quote.WORDS];
            long torn = 0;
            comm.barrier();
            for (long version = 0; version < 500_000; ) {
                if (comm.rank() == 0) {
                    Quote.invent(quote, ++version, random);
                    book.stage(0, quote, Quote.WORDS);
                    book.commit(0);
                } else {
                    version = book.read(0, quote);
                    torn += Quote.isWhole(quote, version) ? 0 : 1;
                }
            }
            assertThat(torn).isZero();
        }
    }
}
