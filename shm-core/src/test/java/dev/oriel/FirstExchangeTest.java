package dev.oriel;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.testing.Suite;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FirstExchangeTest {
    @ParameterizedTest
    @EnumSource
    void everyFlavourCarriesDataAroundARingUnderEveryEpoch(Flavor flavor) {
        Suite.runRanks(3, comm -> {
            int next = (comm.rank() + 1) % 3;
            int previous = (comm.rank() + 2) % 3;
            MemorySegment memory = flavor == Flavor.CREATE && comm.rank() == 0
                    ? MemorySegment.ofArray(new long[1])
                    : comm.allocator().allocate(8);
            Window window = switch (flavor) {
                case SHARED -> Window.allocateShared(comm, 8, 8);
                case ALLOCATE -> Window.allocate(comm, 8, 8);
                case CREATE -> Window.create(comm, memory, 8);
                case DYNAMIC -> Window.createDynamic(comm);
                case NAMED -> Window.open(comm, "ring", 8, 8);
            };
            long disp = comm.allGatherLong(flavor == Flavor.DYNAMIC ? window.attach(memory) : 0)[next];
            MemorySegment own = flavor == Flavor.DYNAMIC ? memory : window.local();

            window.fence();
            window.putLong(next, disp, 10 + comm.rank());
            window.fence();
            assertThat(own.get(JAVA_LONG, 0)).isEqualTo(10 + previous);

            window.post(Group.of(previous));
            window.start(Group.of(next));
            window.accumulate(next, disp, MemorySegment.ofArray(new long[] {100}), Datatype.LONG, Op.SUM);
            window.complete();
            window.await();
            assertThat(own.get(JAVA_LONG, 0)).isEqualTo(110 + previous);

            comm.barrier();
            window.lock(next, LockType.EXCLUSIVE);
            assertThat(window.fetchAndOpLong(next, disp, 1, Op.SUM)).isEqualTo(110 + comm.rank());
            window.unlock(next);
            window.free();
            if (memory.isNative()) {
                comm.allocator().free(memory);
            }
            try (Communicator pair = comm.split(comm.rank() / 2, 0)) {
                assertThat(pair.allReduceLong(1, Op.SUM)).isEqualTo(comm.rank() < 2 ? 2 : 1);
            }
        });
    }
}
