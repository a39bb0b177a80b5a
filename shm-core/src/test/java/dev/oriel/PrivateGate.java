package dev.oriel;

import dev.oriel.internal.sync.AtomicGate;
import dev.oriel.testing.Suite;

/** A real gate for tests of the kernels, in a job of one that lasts as long as the JVM. */
final class PrivateGate {
    private static final Communicator ALONE =
            Communicator.join(Suite.newJobName(), 0, 1, JobOptions.defaults().withDirectory(Suite.directory()));

    private PrivateGate() {}

    static synchronized AtomicGate create() {
        return new AtomicGate(Window.allocate(ALONE.duplicate(), 0, 1).engine().scope());
    }
}
