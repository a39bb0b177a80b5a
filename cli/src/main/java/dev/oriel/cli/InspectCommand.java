package dev.oriel.cli;

import dev.oriel.cli.inspect.Inspection;
import dev.oriel.cli.inspect.Prometheus;
import dev.oriel.cli.inspect.Reports;
import java.nio.charset.StandardCharsets;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "inspect", description = "Show a job's ranks, backlogs, windows and locks, and who waits for whom.")
final class InspectCommand implements Runnable {
    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Option(names = "--prometheus", description = "Print metrics in Prometheus's text format.")
    private boolean prometheus;

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Parameters(paramLabel = "JOB", description = "The job's name, as oriel ps shows it.")
    private String job = "";

    @Override
    public void run() {
        if (json && prometheus) {
            throw new ParameterException(spec.commandLine(), "Choose one of --json and --prometheus");
        }
        Inspection inspection = Inspection.ofExisting(job);
        if (prometheus) {
            System.out.writeBytes(Prometheus.of(inspection).getBytes(StandardCharsets.UTF_8));
            System.out.flush();
        } else {
            System.out.print(json ? Reports.json(inspection) + "\n" : Reports.details(inspection));
        }
    }
}
