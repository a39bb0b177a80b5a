package dev.oriel.examples.heat;

import dev.oriel.examples.Catalogue;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Starts an example on this machine with Open MPI's launcher. */
final class Mpirun {
    private Mpirun() {}

    static boolean isInstalled() throws InterruptedException {
        try {
            Process version = new ProcessBuilder("mpirun", "--version")
                    .redirectErrorStream(true)
                    .start();
            return version.inputReader().readAllAsString().contains("Open MPI") && version.waitFor() == 0;
        } catch (IOException _) {
            return false;
        }
    }

    static boolean startedThisProcess() {
        return System.getenv("OMPI_COMM_WORLD_SIZE") != null;
    }

    /** Runs JVMs like this one, and returns the launch's exit code. */
    static int run(int ranks, List<String> arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of("mpirun", "-n", Integer.toString(ranks)));
        command.addAll(List.of("--oversubscribe", "--bind-to", "none", "--allow-run-as-root")); // as containers need
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Catalogue.class.getName()));
        command.addAll(arguments);

        ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
        Map<String, String> environment = builder.environment();
        environment.keySet().removeAll(List.of("ORIEL_JOB", "ORIEL_RANK", "ORIEL_SIZE"));
        // The JVM handles SIGSEGV in its normal work, so Open MPI's network libraries must not take it over.
        environment.put("UCX_ERROR_SIGNALS", "");
        environment.put("IPATH_NO_BACKTRACE", "1");
        environment.put("HFI_NO_BACKTRACE", "1");
        Process mpirun = builder.start();
        Runtime.getRuntime().addShutdownHook(new Thread(mpirun::destroy));
        return mpirun.waitFor();
    }
}
