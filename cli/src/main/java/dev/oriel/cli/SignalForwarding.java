package dev.oriel.cli;

import dev.oriel.internal.sys.Linux;
import dev.oriel.internal.sys.Syscall;
import dev.oriel.launch.RunningJob;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;

/** Passes SIGUSR1 on to the ranks, as {@code mpirun} does. Schedulers send it to ask for a checkpoint. */
final class SignalForwarding {
    private static final int SIGUSR1 = 10;

    private SignalForwarding() {}

    /** It goes by reflection, because the compiler warns of every use of {@code sun.misc.Signal}. */
    static void toRanksOf(RunningJob job, int size) {
        InvocationHandler forward = (_, _, _) -> {
            for (int rank = 0; rank < size; rank++) {
                ProcessHandle process = job.process(rank);
                if (process.isAlive()) {
                    Linux.call(Syscall.KILL, process.pid(), SIGUSR1, 0);
                }
            }
            return null;
        };
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            signal.getMethod("handle", signal, handler)
                    .invoke(
                            null,
                            signal.getConstructor(String.class).newInstance("USR1"),
                            Proxy.newProxyInstance(handler.getClassLoader(), new Class<?>[] {handler}, forward));
        } catch (ReflectiveOperationException e) {
            System.err.println("oriel: SIGUSR1 will not reach the ranks: " + e);
        }
    }
}
