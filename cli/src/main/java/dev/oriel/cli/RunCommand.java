package dev.oriel.cli;

import dev.oriel.launch.Launcher;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "run",
        description = "Run a program as the ranks of one job.",
        sortOptions = false,
        customSynopsis = "oriel run -n N [OPTION...] (File.java | app.jar | main.Class) [ARG...]")
final class RunCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Option(
            names = {"-n", "-np", "--ranks"},
            paramLabel = "N",
            description = "The number of ranks, from 1 to 256.")
    private @Nullable Integer size;

    @Option(
            names = {"-cp", "--class-path"},
            paramLabel = "PATH",
            description = "The program's class path (default: the working directory). Oriel's jars are added.")
    private String classPath = ".";

    @Mixin
    private LaunchOptions options = new LaunchOptions();

    @Parameters(index = "0", paramLabel = "PROGRAM", description = "A source file, an executable jar or a class.")
    private String program = "";

    @Parameters(index = "1..*", paramLabel = "ARG", description = "The program's arguments.")
    private List<String> arguments = new ArrayList<>();

    @Override
    public Integer call() {
        if (size == null) {
            throw new ParameterException(
                    spec.commandLine(), "The number of ranks goes before the program: -n N, or --ranks N");
        }
        Launcher launcher = Launcher.of(program)
                .arguments(arguments.toArray(new String[0]))
                .classPath(options.complete(classPath + File.pathSeparator + Library.classPath()));
        return options.run(launcher, size);
    }
}
