package dev.oriel;

import dev.oriel.internal.sync.AtomicGate;
import dev.oriel.internal.sync.Attendance;
import dev.oriel.internal.sync.ControlLayout;
import dev.oriel.testing.Sandbox;
import java.lang.foreign.Arena;

/** A real gate for tests of the kernels, in a job of one that lasts as long as the JVM. */
final class PrivateGate {
    private static final Communicator ALONE =
            Communicator.join(Sandbox.newJobName(), 0, 1, JobOptions.defaults().withDirectory(Sandbox.directory()));

    private PrivateGate() {}

    static AtomicGate create() {
        long control = Arena.global().allocate(ControlLayout.length(1), 128).address();
        return new AtomicGate(new Attendance(ALONE.meeting().members(), control, 1));
    }
}
