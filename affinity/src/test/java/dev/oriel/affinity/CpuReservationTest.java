package dev.oriel.affinity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.oriel.junit.Peer;
import dev.oriel.testing.Suite;
import java.nio.file.Path;
import java.util.List;
import net.openhft.affinity.LockCheck;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CpuReservationTest {
    @TempDir
    private Path locks;

    private Peer on(String cpus) {
        return Suite.peer()
                .prefix("taskset", "-c", cpus)
                .jvmOptions("-Djava.io.tmpdir=" + locks)
                .start();
    }

    private static int reserve() {
        return CpuReservation.tryReserve()
                .map(reservation -> Peer.keep("reservation", reservation).cpu())
                .orElse(-1);
    }

    @Test
    void processesGetDifferentCpusOfTheirOwnSetsAndADeathOrACloseFreesOne() {
        List<Integer> cpus = Pinning.cpus();
        assumeTrue(cpus.size() > 1, "needs two CPUs");
        int low = cpus.get(0);
        int high = cpus.get(1);
        try (Peer first = on(low + "," + high);
                Peer second = on(low + "," + high);
                Peer confined = on(Integer.toString(low))) {
            assertThat(first.call(CpuReservationTest::reserve)).isEqualTo(high);
            assertThat(first.call(Pinning::cpus)).containsExactly(high);
            assertThat(first.call(CpuReservationTest::reserve)).isEqualTo(low);
            first.run(() -> Peer.<CpuReservation>kept("reservation").close());
            assertThat(second.call(() -> LockCheck.isCpuFree(high)))
                    .as("as OpenHFT sees it")
                    .isFalse();
            assertThat(second.call(CpuReservationTest::reserve)).isEqualTo(low);
            first.kill();
            assertThat(confined.call(CpuReservationTest::reserve)).isEqualTo(-1);
            second.run(() -> Peer.<CpuReservation>kept("reservation").close());
            assertThat(second.call(Pinning::cpus)).containsExactly(low, high);
            assertThat(confined.call(CpuReservationTest::reserve)).isEqualTo(low);
            assertThat(second.call(CpuReservationTest::reserve)).isEqualTo(high);
        }
    }
}
