package dev.oriel.cli;

import dev.oriel.RmaException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code oriel} command. What a user can get wrong ends in one line and exit code 2 (usage) or 1. */
@Command(
        name = "oriel",
        description = "One-sided communication between JVM processes on one host.",
        mixinStandardHelpOptions = true,
        versionProvider = Oriel.Version.class,
        synopsisSubcommandLabel = "COMMAND",
        scope = ScopeType.INHERIT)
public final class Oriel {
    /** Each is named after its command: {@code RunCommand} for {@code run}. */
    private static final List<Class<?>> COMMANDS = List.of(
            RunCommand.class, // one a line, in the order of the help
            ExampleCommand.class,
            PsCommand.class,
            InspectCommand.class,
            TopCommand.class,
            CleanCommand.class,
            BenchCommand.class,
            TraceCommand.class,
            TopologyCommand.class,
            ClasspathCommand.class);

    private Oriel() {}

    public static void main(String[] args) {
        CommandLine commandLine = commandLine(args);
        // The parser would skip a mistyped command, and act on a later word or on --help.
        if (args.length > 0
                && !args[0].startsWith("-")
                && !commandLine.getSubcommands().containsKey(args[0])) {
            System.exit(onBadUsage(new UnmatchedArgumentException(commandLine, List.of(args)), args));
        }
        System.exit(commandLine.execute(args.length == 0 ? new String[] {"--help"} : args));
    }

    /** Returns the parser for these arguments. Reading a command's annotations is slow, so only the one in use is. */
    static CommandLine commandLine(String... args) {
        CommandLine oriel = new CommandLine(new Oriel());
        for (Class<?> command : commandsFor(args)) {
            oriel.addSubcommand(command);
        }
        oriel.setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setAllowOptionsAsOptionParameters(true) // as in -J-Dname=value
                .setParameterExceptionHandler(Oriel::onBadUsage)
                .setExecutionExceptionHandler(Oriel::onFailure);
        oriel.getCommandSpec() // not in the annotation, from which every command would inherit it
                .usageMessage()
                .footer("", "Try: oriel example halo. A command's options: oriel COMMAND --help");
        CommandLine run = oriel.getSubcommands().get("run");
        if (run != null) {
            run.setStopAtPositional(true); // what follows the program is the program's
        }
        return oriel;
    }

    private static List<Class<?>> commandsFor(String[] args) {
        for (Class<?> command : COMMANDS) {
            if (args.length > 0
                    && command.getSimpleName().toLowerCase(Locale.ROOT).equals(args[0] + "command")) {
                return List.of(command);
            }
        }
        return COMMANDS;
    }

    private static int onBadUsage(ParameterException e, String[] args) {
        CommandLine command = e.getCommandLine();
        String problem = String.valueOf(e.getMessage());
        if (e instanceof UnmatchedArgumentException unmatched) {
            String word = unmatched.getUnmatched().getFirst();
            if (!unmatched.isUnknownOption() && !command.getSubcommands().isEmpty()) {
                problem = "There is no command '" + word + "'";
            } else if (word.startsWith("-X") && command.getCommandSpec().findOption("-J") != null) {
                problem = "An option for the JVMs is written -J" + word;
            }
        }
        command.getErr()
                .println("oriel: " + problem + " (see "
                        + command.getCommandSpec().qualifiedName() + " --help)");
        return ExitCode.USAGE;
    }

    /** Anything but a refusal or an I/O error is a bug, and keeps its stack trace. */
    private static int onFailure(Exception e, CommandLine command, ParseResult parsed) throws Exception {
        String problem = switch (e) {
            case RmaException refusal -> refusal.getMessage();
            case UncheckedIOException wrapper -> String.valueOf(wrapper.getCause());
            case IOException io -> io.toString();
            default -> throw e;
        };
        command.getErr().println("oriel: " + problem);
        return ExitCode.SOFTWARE;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version =
                    Objects.requireNonNullElse(Oriel.class.getPackage().getImplementationVersion(), "(unpackaged)");
            return new String[] {"oriel " + version + " on Java " + Runtime.version()};
        }
    }
}
