package dev.oriel.internal.launch;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.config.Settings;
import dev.oriel.internal.job.JobFolder;
import dev.oriel.internal.trace.Trace;
import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** What the ranks of one job are started with: its name, their command line and their environment. */
public final class JobPlan {
    private static final int MAX_RANKS = 256;
    private static final String JOB = "ORIEL_JOB";
    private static final String RANK = "ORIEL_RANK";
    private static final String SIZE = "ORIEL_SIZE";
    private static final String DIR = "ORIEL_DIR";
    private static final String DIR_OPTION = "-Doriel.dir=";
    private static final Set<String> RESERVED = Set.of(JOB, RANK, SIZE);

    /**
     * C2 may compile a method before its second loop has run. It then takes the accessors there for cold, and leaves
     * them as calls for good. Only the JDK's own classes can prevent that with an annotation.
     */
    private static final List<String> INLINE_ACCESSORS =
            List.of("-XX:CompileCommand=quiet", "-XX:CompileCommand=inline,dev.oriel.array.*::*");

    private final int size;
    private final String name;
    private final Program program;
    private final Bindings bindings;
    private final List<String> command = new ArrayList<>();
    private final Map<String, String> environment;

    /** Checks the request, and compiles the program if it is a source file. */
    public JobPlan(
            String program,
            List<String> arguments,
            int size,
            @Nullable String classPath,
            List<String> jvmOptions,
            Map<String, String> environment,
            Bindings.Request binding) {
        if (size < 1 || size > MAX_RANKS) {
            throw new RmaException(ErrorClass.SIZE, "A job has from 1 to " + MAX_RANKS + " ranks, not " + size);
        }
        this.size = size;
        bindings = new Bindings(binding, size);
        this.environment = withDirectory(environment, jvmOptions);
        if (classPath == null && isCoreNested()) {
            throw new RmaException(
                    ErrorClass.UNSUPPORTED_OPERATION,
                    "Oriel lies in a jar inside another jar, as in Spring Boot's, where the "
                            + "ranks' JVMs cannot find it. Unpack the application (java -Djarmode=tools"
                            + " -jar app.jar extract), or give the launcher a classPath of plain jars");
        }
        String libraries = classPath != null ? classPath : ownClassPath();
        this.program = Program.resolve(program, joinPaths(coreLocation(), libraries), jvmOptions);
        name = nameAfter(this.program.mainClass());

        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.add("--enable-native-access=ALL-UNNAMED");
        command.addAll(Program.VECTOR_OPTIONS);
        command.addAll(INLINE_ACCESSORS);
        command.addAll(this.program.jvmOptions());
        if (!environment
                .getOrDefault(Trace.SETTING, System.getenv().getOrDefault(Trace.SETTING, ""))
                .isBlank()) {
            command.addAll(Trace.tracer().jvmOptions());
        }
        command.addAll(jvmOptions);
        // The core comes first: it is the launcher's other half, and a class-data archive needs a fixed prefix.
        command.addAll(List.of("-cp", joinPaths(coreLocation(), this.program.location(), libraries)));
        command.add(RankMain.class.getName());
        command.add(Long.toString(ProcessHandle.current().pid()));
        command.add(this.program.mainClass());
        command.addAll(arguments);
    }

    public static void checkVariable(String name, String value) {
        if (name.isEmpty() || name.contains("=") || name.contains("\0") || value.contains("\0")) {
            throw new RmaException(
                    ErrorClass.ARG, "Cannot set the variable \"" + name + "\": it is empty, or holds = or NUL");
        }
        if (RESERVED.contains(name)) {
            throw new RmaException(ErrorClass.ARG, "Cannot set " + name + ": the launcher sets it for each rank");
        }
    }

    /** Makes launcher and ranks agree on where the files go, whichever way the user chose it. */
    private static Map<String, String> withDirectory(Map<String, String> chosen, List<String> jvmOptions) {
        Map<String, String> environment = new HashMap<>(chosen);
        environment.putIfAbsent(DIR, Settings.system().text(DIR).orElse(""));
        for (String option : jvmOptions) {
            if (option.startsWith(DIR_OPTION)) {
                environment.put(DIR, option.substring(DIR_OPTION.length()));
            }
        }
        if (environment.getOrDefault(DIR, "").isBlank()) {
            environment.remove(DIR);
        }
        return environment;
    }

    private static String ownClassPath() {
        List<String> entries = new ArrayList<>(List.of(System.getProperty("java.class.path", "")));
        for (String entry : System.getProperty("jdk.module.path", "").split(File.pathSeparator, -1)) {
            boolean holdsJars = new File(entry).isDirectory() && !new File(entry, "module-info.class").exists();
            entries.add(holdsJars ? entry + "/*" : entry);
        }
        return joinPaths(entries.toArray(new String[0]));
    }

    private static boolean isCoreNested() {
        CodeSource source = JobPlan.class.getProtectionDomain().getCodeSource();
        return source != null
                && !List.of("file", "jrt").contains(source.getLocation().getProtocol());
    }

    private static String coreLocation() {
        CodeSource source = JobPlan.class.getProtectionDomain().getCodeSource();
        if (source == null || !source.getLocation().getProtocol().equals("file")) {
            return ""; // linked into the runtime image, or nested in a jar: the class path has to bring it
        }
        try {
            return Path.of(source.getLocation().toURI()).toString();
        } catch (URISyntaxException unescaped) {
            return source.getLocation().getPath();
        }
    }

    /** Leaves out empty entries, which would mean the working directory. */
    private static String joinPaths(String... paths) {
        List<String> present = new ArrayList<>(List.of(paths));
        present.removeAll(List.of(""));
        return String.join(File.pathSeparator, present);
    }

    /** Returns a name that no other job has, and that tells a person which program this is. */
    private static String nameAfter(String mainClass) {
        StringBuilder name = new StringBuilder();
        for (int i = mainClass.lastIndexOf('.') + 1; i < mainClass.length() && name.length() < 24; i++) {
            char c = mainClass.charAt(i);
            name.append(c < 128 && Character.isLetterOrDigit(c) ? c : '_');
        }
        long unique =
                ThreadLocalRandom.current().nextLong() + ProcessHandle.current().pid();
        return name.append('-').append(Long.toString(unique >>> 23, 36)).toString();
    }

    public String name() {
        return name;
    }

    public Path directory() {
        String chosen = environment.get(DIR);
        return chosen != null ? Path.of(chosen) : JobFolder.defaultBase();
    }

    int size() {
        return size;
    }

    Bindings bindings() {
        return bindings;
    }

    ProcessBuilder processFor(int rank) {
        ProcessBuilder builder = new ProcessBuilder(new ArrayList<>(command));
        Map<String, String> variables = builder.environment();
        variables.putAll(environment);
        variables.put(JOB, name);
        variables.put(RANK, Integer.toString(rank));
        variables.put(SIZE, Integer.toString(size));
        variables.put(Placement.LAUNCHED, Placement.launched(name, rank));
        return builder;
    }

    /** Tells the ranks that wait for this one to join that it will not come. */
    void noteEnded(int rank) {
        folder().noteEnded(rank);
    }

    void noteRestart(int rank) {
        folder().noteRestart(rank);
    }

    private JobFolder folder() {
        return JobFolder.of(directory(), name);
    }

    /** Removes what the job has left behind, once its ranks are gone. */
    void cleanUp() {
        program.deleteClasses();
        folder().removeIfDead();
    }
}
