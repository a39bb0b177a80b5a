package dev.oriel.cli;

import dev.oriel.cli.inspect.Inspection;
import dev.oriel.cli.inspect.Traffic;
import dev.oriel.internal.config.Settings;
import dev.oriel.internal.inspect.JobReport;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "top", description = "Show a job's waits, backlogs and counters live, with their rates.")
final class TopCommand implements Callable<Integer> {
    private static final String CLEAR_SCREEN = "\033[H\033[2J";
    private static final int RINGS_ON_A_SCREEN = 15;

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Option(names = "--interval", paramLabel = "TIME", description = "The time between two looks (default: 1s).")
    private String interval = "1s";

    @Option(names = "--count", paramLabel = "N", description = "End after this many looks (default: never).")
    private long count = Long.MAX_VALUE;

    @Parameters(paramLabel = "JOB", description = "The job's name, as oriel ps shows it.")
    private String job = "";

    @Override
    @SuppressWarnings("SystemConsoleNull") // JDK 25 returns null again without a terminal
    public Integer call() throws InterruptedException {
        Duration pause = Settings.parseDuration("--interval", interval);
        if (pause.isZero() || count < 1) {
            throw new ParameterException(spec.commandLine(), "--interval and --count must be more than 0");
        }
        boolean onScreen = System.console() != null;
        Traffic traffic = new Traffic();
        for (long look = 0; look < count && !System.out.checkError(); look++) {
            Thread.sleep(look == 0 ? Duration.ZERO : pause);
            Inspection inspection = Inspection.ofExisting(job);
            String tables =
                    traffic.describe(inspection, System.nanoTime(), onScreen ? RINGS_ON_A_SCREEN : Integer.MAX_VALUE);
            System.out.println((onScreen ? CLEAR_SCREEN : "") + JobReport.overview(inspection.job()) + tables);
        }
        return 0;
    }
}
