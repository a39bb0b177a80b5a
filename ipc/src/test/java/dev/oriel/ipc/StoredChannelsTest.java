package dev.oriel.ipc;

import static dev.oriel.ipc.Messages.SMALL_RING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.oriel.Communicator;
import dev.oriel.Group;
import dev.oriel.LockAbandonedException;
import dev.oriel.SharedLock;
import dev.oriel.Window;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Opens a stored job for each version of the channels' layout. The program that wrote it lies beside it. */
@ParameterizedClass
@ValueSource(ints = {1, 2})
@EnabledOnOs(architectures = "amd64", disabledReason = "the stored job has x86-64's page size")
@Timeout(60)
class StoredChannelsTest {
    private static final Path STORED = Path.of("src/test/stored");

    @Parameter
    private int version;

    private final Communicator[] ranks = new Communicator[3];

    @BeforeEach
    void enterACopy() throws IOException, InterruptedException {
        String job = StoredJobs.unpack(STORED.resolve(version == 1 ? "v1/market.oriel" : "v2/market.tar.gz"));
        Arrays.setAll(ranks, rank -> Communicator.open(job, rank, ranks.length));
    }

    @AfterEach
    void leave() {
        Arrays.stream(ranks).forEach(Communicator::close);
    }

    private void assertGoesOnWhereItStopped(Channel channel) {
        Receiver receiver = channel.openReceiver(ranks[1]);
        Messages.expect(receiver, 30, 37);
        assertThat(Messages.poll(receiver)).isEmpty();
        Messages.send(channel.openSender(ranks[0]), 37, 42);
        Messages.expect(receiver, 37, 42);
        assertThat(receiver.missed()).isZero();
    }

    @Test
    void oneToOneDeliversWhatWasUnreadButNotTheOpenClaim() {
        assertGoesOnWhereItStopped(Channel.oneToOne("one-to-one", 0, 1).withCapacity(SMALL_RING));
    }

    @Test
    void oneToManyDeliversWhatWasUnread() {
        assertGoesOnWhereItStopped(Channel.oneToMany("one-to-many", 0).withCapacity(SMALL_RING));
    }

    @Test
    void manyToOneDeliversWhatEachSenderHadCommitted() {
        Channel channel = Channel.manyToOne("many-to-one", Group.of(0, 2), 1).withCapacity(SMALL_RING);
        Messages.send(channel.openSender(ranks[2]), 103, 105);
        assertThat(Messages.poll(channel.openReceiver(ranks[1])))
                .containsExactly(30L, 31L, 32L, 33L, 34L, 35L, 36L, 100L, 101L, 102L, 103L, 104L);
    }

    @Test
    void aFanOutGoesOnWithoutItsDeadSubscriber() {
        assumeTrue(version > 1, "fan-out came with version 2");
        Channel channel = Channel.fanOut("fan-out", 0).withCapacity(SMALL_RING);
        Sender sender = channel.openSender(ranks[0]);
        Messages.send(sender, 5, 100);
        Receiver receiver = channel.openReceiver(ranks[1]);
        Messages.expect(receiver, 100, Messages.fill(sender, 100));
    }

    @Test
    void aServerGetsWhatItsSessionsHadLeft() {
        assumeTrue(version > 1, "servers came with version 2");
        Events events = new Events();
        List<String> seen = events.drain(Server.listen(ranks[2], "orders", events));
        assertThat(seen)
                .filteredOn(event -> event.startsWith("a"))
                .containsExactly("a opens again", "a 2", "a 3", "a 4", "a dies");
        assertThat(seen).filteredOn(event -> event.startsWith("b")).containsExactly("b opens", "b 10", "b closes");
    }

    @Test
    void sharedLocksStayAbandonedAndADeadReaderIsDropped() {
        assumeTrue(version == 1, "only that job has locks");
        Window window = Window.open(ranks[0], "locks", 256, 8);
        for (SharedLock lock : List.of(window.sharedLock(0, 0), window.sharedLock(0, 8))) {
            assertThatThrownBy(lock.readLock()::lock).isInstanceOf(LockAbandonedException.class);
            lock.recover();
            lock.markConsistent();
            lock.writeLock().unlock();
            assertThat(lock.readLock().tryLock()).isTrue();
        }
        assertThat(window.sharedLock(0, 16).writeLock().tryLock()).isTrue();
    }
}
