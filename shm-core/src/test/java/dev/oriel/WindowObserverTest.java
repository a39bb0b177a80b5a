package dev.oriel;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;

class WindowObserverTest {
    private final JobOptions options = JobOptions.defaults().withDirectory(Suite.directory());

    @Test
    void followsAWindowWithoutBeingARankAndCannotWriteIt() {
        String job = Suite.newJobName();
        try (Peer feed = Suite.startPeer()) {
            feed.run(() -> {
                Communicator comm = Peer.keep("comm", Communicator.open(job, 1, 2));
                Peer.keep(
                        "window",
                        Window.open(
                                comm,
                                "prices €",
                                16,
                                8,
                                WindowOptions.defaults().withSchema(3)));
            });
            MemorySegment part;
            try (WindowObserver observer = WindowObserver.open(job, "prices €", options)) {
                part = observer.sharedQuery(1);
                assertThat(observer.size()).isEqualTo(2);
                assertThat(observer.schema()).isEqualTo(3);
                assertThat(part.byteSize()).isEqualTo(16);

                feed.run(() -> Peer.<Window>kept("window").putLongRelease(1, 1, 42));
                assertThat(part.get(JAVA_LONG, 8)).isEqualTo(42);
                assertThatThrownBy(() -> part.set(JAVA_LONG, 8, 0)).isInstanceOf(IllegalArgumentException.class);
                assertThatThrownBy(() -> observer.sharedQuery(2)).hasMessageContaining("no rank 2");
                assertThatThrownBy(() -> WindowObserver.open(job, "other", options))
                        .hasMessageContaining("no window \"other\"");

                feed.run(() -> Peer.<Communicator>kept("comm").close());
                assertThatThrownBy(() -> WindowObserver.open(job, "prices €", options))
                        .hasMessageContaining("There is no job");
                assertThat(part.get(JAVA_LONG, 8)).isEqualTo(42);
            }
            assertThatThrownBy(() -> part.get(JAVA_LONG, 8)).isInstanceOf(IllegalStateException.class);
        }
    }

    @Test
    void findsACollectiveWindowByItsName() {
        String job = Suite.newJobName();
        try (Communicator comm = Communicator.join(job, 0, 1, options);
                Window window = Window.allocateShared(
                        comm, 8, 8, WindowOptions.defaults().withName("field"));
                WindowObserver observer = WindowObserver.open(job, "field", options)) {
            window.local().set(JAVA_LONG, 0, 7);
            assertThat(observer.sharedQuery(0).get(JAVA_LONG, 0)).isEqualTo(7);
        }
    }
}
