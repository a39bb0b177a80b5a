package dev.oriel.cli;

import dev.oriel.examples.Catalogue;
import dev.oriel.examples.Catalogue.Entry;
import dev.oriel.examples.UsageException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import picocli.CommandLine.Unmatched;

@Command(
        name = "example",
        description = "List the examples, or run one.",
        sortOptions = false,
        customSynopsis = "oriel example [NAME [-n N] [OPTION...]]")
final class ExampleCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Option(
            names = {"-n", "-np", "--ranks"},
            paramLabel = "N",
            description = "The number of ranks, from 1 to 256 (default: the example's).")
    private @Nullable Integer size;

    @Mixin
    private LaunchOptions options = new LaunchOptions();

    @Unmatched
    private List<String> arguments = new ArrayList<>();

    private @Nullable Entry example;

    /** Runs while the command line is parsed, in time for {@code --help} to show the example's own options. */
    @Parameters(index = "0", arity = "0..1", paramLabel = "NAME", description = "The example to run.")
    void choose(String name) {
        try {
            example = Catalogue.find(name);
        } catch (UsageException e) {
            throw new ParameterException(spec.commandLine(), e.getMessage());
        }
        List<String> lines =
                new ArrayList<>(List.of(example.summary() + ". Ranks: " + example.defaultRanks() + ".", ""));
        lines.addAll(example.help());
        lines.add("");
        spec.usageMessage().width(120).description(String.join("\n", lines).replace("%", "%%"));
    }

    @Override
    public Integer call() throws Exception {
        if (example == null) {
            return list();
        }
        try {
            return example.launch(
                    Objects.requireNonNullElse(size, example.defaultRanks()),
                    arguments,
                    launcher -> options.applyTo(
                            launcher.classPath(options.complete(System.getProperty("java.class.path")))));
        } catch (UsageException e) {
            System.err.println("oriel: " + e.getMessage() + " (see oriel example " + example.name() + " --help)");
            return ExitCode.USAGE;
        }
    }

    private int list() {
        if (size != null || !arguments.isEmpty()) {
            throw new ParameterException(spec.commandLine(), "Options need the name of an example");
        }
        for (Entry entry : Catalogue.ENTRIES) {
            System.out.printf("%-14s%s%n", entry.name(), entry.summary());
        }
        IO.println("\nRun one with: oriel example NAME [-n N]. Its options: oriel example NAME --help");
        return ExitCode.OK;
    }
}
