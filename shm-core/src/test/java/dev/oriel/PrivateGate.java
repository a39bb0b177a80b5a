package dev.oriel;

import dev.oriel.internal.sync.AtomicGate;
import dev.oriel.testing.Sandbox;

/** A real gate for tests of the kernels, in a job of one that lasts as long as the JVM. */
final class PrivateGate {
    private static final Communicator ALONE =
            Communicator.join(Sandbox.newJobName(), 0, 1, JobOptions.defaults().withDirectory(Sandbox.directory()));

    private PrivateGate() {}

    static synchronized AtomicGate create() {
        return new AtomicGate(Window.allocate(ALONE.duplicate(), 0, 1).engine().scope());
    }
}
