import com.palantir.javaformat.java.Main;
import com.puppycrawl.tools.checkstyle.AbstractAutomaticBean.OutputStreamOptions;
import com.puppycrawl.tools.checkstyle.Checker;
import com.puppycrawl.tools.checkstyle.ConfigurationLoader;
import com.puppycrawl.tools.checkstyle.DefaultLogger;
import com.puppycrawl.tools.checkstyle.PropertiesExpander;
import com.puppycrawl.tools.checkstyle.api.CheckstyleException;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;

/**
 * Runs the formatter and Checkstyle in one JVM of the toolchain's JDK, whose parser they need for Java 25. {@code
 * check} examines every source that has not passed as it is; {@code fix BASE} formats and examines those that differ
 * from the commit BASE.
 */
final class Style {
    /** Holds when the last check that passed began. */
    private static final Path PASSED = Path.of("target/style-passed");

    private static final List<String> RULES = List.of("pom.xml", "config/checkstyle.xml", "config/Style.java");

    private Style() {}

    static void main(String[] args) throws Exception {
        // The formatter's thread pool would keep the JVM alive after, say, a file that does not parse.
        Thread.currentThread().setUncaughtExceptionHandler((_, failure) -> {
            failure.printStackTrace();
            System.exit(1);
        });
        boolean fix = args[0].equals("fix");
        Instant start = Instant.now().minusSeconds(1); // files' times lag behind the clock
        List<String> files = fix ? changedSources(args[1]) : uncheckedSources();
        if (files.isEmpty()) {
            return;
        }
        boolean formatted = format(files, fix);
        if (!formatted && !fix) {
            System.err.println("The files above are not formatted: run config/format");
        }
        boolean clean = checkstyle(files);
        if (formatted && clean && !fix) {
            Files.createDirectories(PASSED.getParent());
            Files.writeString(PASSED, start.toString());
        }
        System.exit(formatted && clean ? 0 : 1);
    }

    private static List<String> allSources() throws IOException {
        try (Stream<Path> paths = Files.walk(Path.of(""))) {
            return paths.map(Path::toString)
                    .filter(name -> name.matches("([^./][^/]*/src|config)/.*\\.java"))
                    .toList();
        }
    }

    private static List<String> uncheckedSources() throws IOException {
        Instant passed = Files.exists(PASSED) ? Instant.parse(Files.readString(PASSED)) : Instant.MIN;
        boolean newRules = RULES.stream().anyMatch(file -> hasChanged(file, passed));
        return allSources().stream()
                .filter(file -> newRules || hasChanged(file, passed))
                .toList();
    }

    /** Goes by the inode's time, which a move or a copy cannot carry over. */
    private static boolean hasChanged(String file, Instant since) {
        try {
            return ((FileTime) Files.getAttribute(Path.of(file), "unix:ctime"))
                    .toInstant()
                    .isAfter(since);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<String> changedSources(String base) throws IOException, InterruptedException {
        List<String> changed = new ArrayList<>(git("diff", "--name-only", "--merge-base", base));
        changed.addAll(git("ls-files", "--others", "--exclude-standard"));
        return allSources().stream().filter(changed::contains).toList();
    }

    private static List<String> git(String... arguments) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder("git").redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.command().addAll(List.of(arguments));
        Process git = builder.start();
        List<String> lines = git.inputReader().readAllLines();
        if (git.waitFor() != 0) {
            throw new IOException(String.join(" ", builder.command()) + " failed");
        }
        return lines;
    }

    private static boolean format(List<String> files, boolean fix) throws Exception {
        List<String> arguments = new ArrayList<>(List.of("--palantir", "--skip-reflowing-long-strings"));
        arguments.addAll(fix ? List.of("--replace") : List.of("--dry-run", "--set-exit-if-changed"));
        arguments.addAll(files);
        PrintWriter messages = new PrintWriter(System.err, true);
        return new Main(messages, messages, System.in).format(arguments.toArray(String[]::new)) == 0;
    }

    private static boolean checkstyle(List<String> files) throws CheckstyleException {
        Checker checker = new Checker();
        checker.setModuleClassLoader(Checker.class.getClassLoader());
        checker.configure(ConfigurationLoader.loadConfiguration(
                "config/checkstyle.xml", new PropertiesExpander(new Properties())));
        checker.addListener(new DefaultLogger(System.err, OutputStreamOptions.NONE));
        return checker.process(files.stream().map(File::new).toList()) == 0;
    }
}
