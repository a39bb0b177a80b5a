package dev.oriel.ipc;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

final class Allocation {
    private Allocation() {}

    /** Repeats a step until 200 in a row allocate nothing. At first, linking and compiling do. */
    static void assertNone(Runnable step) throws Throwable {
        MethodHandle counter = allocatedBytesOfThread();
        long allocated = -1;
        for (int round = 0; round < 100 && allocated != 0; round++) {
            long before = (long) counter.invokeExact();
            for (int i = 0; i < 200; i++) {
                step.run();
            }
            allocated = (long) counter.invokeExact() - before;
        }
        assertThat(allocated).isZero();
    }

    /** By name, since tests are compiled into a module that does not read {@code jdk.management}. */
    private static MethodHandle allocatedBytesOfThread() throws ReflectiveOperationException {
        Object threads = Class.forName("java.lang.management.ManagementFactory")
                .getMethod("getThreadMXBean")
                .invoke(null);
        return MethodHandles.publicLookup()
                .findVirtual(
                        Class.forName("com.sun.management.ThreadMXBean"),
                        "getCurrentThreadAllocatedBytes",
                        MethodType.methodType(long.class))
                .bindTo(threads);
    }
}
