package dev.oriel.launch;

import dev.oriel.Communicator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** What the launcher's tests run. */
final class Programs {
    private Programs() {}

    static int rank() {
        return Integer.parseInt(System.getenv("ORIEL_RANK"));
    }

    static void hang() throws InterruptedException {
        new CountDownLatch(1).await();
    }

    /** Leaves a child that keeps this rank's pipes open, so that the launcher waits a while for more output. */
    static void delayNewsOfExit() throws IOException {
        new ProcessBuilder("sleep", "3").inheritIO().start();
    }

    static final class Chatter {
        void main() {
            for (int line = 0; line < 200; line++) {
                for (int piece = 0; piece < 10; piece++) {
                    System.out.print(Integer.toString(rank()).repeat(line));
                    System.out.flush();
                }
                System.out.println();
            }
            System.out.print("end");
        }
    }

    /** The last rank leaves the job, and fails only once rank 0 has failed over that and is gone. */
    static final class SlowCulprit {
        static void main(String[] args) throws Exception {
            long firstPid;
            try (Communicator world = Communicator.world()) {
                firstPid = world.allGatherLong(ProcessHandle.current().pid())[0];
                if (world.rank() == 0) {
                    world.barrier();
                }
            }
            ProcessHandle.of(firstPid).ifPresent(first -> first.onExit().join());
            switch (args[0]) {
                case "throw" -> throw new IllegalStateException("the real cause");
                case "kill" ->
                    new ProcessBuilder("sh", "-c", "kill -9 $PPID").start().waitFor();
                default -> System.exit(Integer.parseInt(args[0]));
            }
            hang();
        }
    }

    /** The given rank aborts. The launcher hears of the other's exit first. */
    static final class Aborts {
        void main(String[] args) throws IOException, InterruptedException {
            Communicator world = Communicator.world();
            if (world.rank() == Integer.parseInt(args[0])) {
                delayNewsOfExit();
                world.abort(2);
            }
            hang();
        }
    }

    static final class NeverJoins {
        void main() {
            if (rank() == 0) {
                Communicator.world().barrier();
            }
        }
    }

    /** Rank 1 fails and leaves a thread behind; rank 0 would run for ever, and does not exit when asked. */
    static final class Stubborn {
        void main() throws InterruptedException {
            Thread lingering = new Thread(() -> {
                while (true) {
                    LockSupport.park();
                }
            });
            if (rank() == 0) {
                Runtime.getRuntime().addShutdownHook(lingering);
            } else {
                lingering.start();
            }
            Communicator.world().barrier();
            if (rank() == 1) {
                throw new IllegalStateException("gave up");
            }
            hang();
        }
    }

    static final class Hangs {
        void main() throws InterruptedException {
            hang();
        }
    }

    /** Rank 1 fails until the test has made a repair, and rank 0 waits for it to succeed. */
    static final class NeedsRestart {
        void main(String[] args) throws IOException, InterruptedException {
            Path done = Path.of(args[0], "done");
            if (rank() == 0) {
                while (!Files.exists(done)) {
                    Thread.sleep(10);
                }
            } else if (Files.exists(Path.of(args[0], "repaired"))) {
                Files.createFile(done);
            } else {
                delayNewsOfExit();
                System.exit(3);
            }
        }
    }
}
