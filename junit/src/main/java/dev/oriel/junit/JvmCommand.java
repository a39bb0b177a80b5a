package dev.oriel.junit;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.lang.module.ModuleFinder;
import java.lang.module.ResolvedModule;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The command that starts a {@link Worker} as much like the test's own JVM as it can be. */
final class JvmCommand {
    /** Options that claim a port or a file for one JVM, and those that lay out modules, which a worker goes without. */
    private static final Pattern NOT_INHERITED = Pattern.compile("-agent|-javaagent|-Xrun|-Xdebug"
            + "|-Dcom.sun.management|-XX:StartFlightRecording|-XX:ArchiveClassesAtExit|-XX:AOTCacheOutput"
            + "|--module-path|--patch-module|--add-reads|--add-modules|--enable-native-access|-Djdk.module");

    private static final Pattern MODULE_ACCESS = Pattern.compile("--add-(?:opens|exports)=([^/]*)/(.*)=.*");

    /** Properties that would lead a worker out of its sandbox, or tell it of modules that it does not have. */
    private static final Pattern PRIVATE_PROPERTY = Pattern.compile("oriel\\.(dir|job|rank|size)$|jdk\\.module\\.");

    final List<String> prefix = new ArrayList<>();
    final List<String> options = new ArrayList<>();
    final Map<String, String> environment = new HashMap<>();
    String classPath = ownClassPath();

    JvmCommand(Path directory) {
        environment.put("ORIEL_DIR", directory.toString());
    }

    JvmCommand(JvmCommand original) {
        prefix.addAll(original.prefix);
        options.addAll(original.options);
        environment.putAll(original.environment);
        classPath = original.classPath;
    }

    ProcessBuilder toProcess(Path socket) {
        List<String> command = new ArrayList<>(prefix);
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(ownOptions());
        command.add("--enable-native-access=ALL-UNNAMED");
        command.addAll(options);
        command.addAll(List.of("-cp", classPath, Worker.class.getName(), socket.toString()));
        ProcessBuilder process = new ProcessBuilder(command).redirectErrorStream(true);
        // What the first three hold is among this JVM's options already. The others would place a worker in a job.
        List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "ORIEL_JOB", "ORIEL_RANK", "ORIEL_SIZE")
                .forEach(process.environment()::remove);
        process.environment().putAll(environment);
        return process;
    }

    /** Returns this JVM's system properties. Build tools set some after it has started, so they are no options. */
    static Map<String, String> ownProperties() {
        Map<String, String> properties = new HashMap<>();
        for (String name : System.getProperties().stringPropertyNames()) {
            if (!PRIVATE_PROPERTY.matcher(name).lookingAt()) {
                properties.put(name, System.getProperty(name, ""));
            }
        }
        return properties;
    }

    private static List<String> ownOptions() {
        List<String> inherited = new ArrayList<>();
        if (JvmCommand.class.desiredAssertionStatus()) {
            inherited.add("-ea"); // Surefire turns assertions on in the class loader, and not by an option
        }
        for (String option : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
            Matcher access = MODULE_ACCESS.matcher(option);
            if (access.matches()) {
                if (ModuleFinder.ofSystem().find(access.group(1)).isPresent()) {
                    inherited.add(option.substring(0, access.end(2)) + "=ALL-UNNAMED");
                }
            } else if (!NOT_INHERITED.matcher(option).lookingAt() && !option.startsWith("-Doriel.dir=")) {
                inherited.add(option);
            }
        }
        ModuleLayer.boot().modules().stream()
                .map(Module::getName)
                .filter(module -> module.startsWith("jdk.incubator."))
                .forEach(module -> inherited.add("--add-modules=" + module));
        return inherited;
    }

    /** Returns every place that the test's classes may come from, whichever way a build tool or an IDE has chosen. */
    private static String ownClassPath() {
        Set<String> entries = new LinkedHashSet<>();
        for (String option : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
            if (option.startsWith("--patch-module=")) {
                entries.add(option.split("=", 3)[2]);
            }
        }
        for (ResolvedModule module : ModuleLayer.boot().configuration().modules()) {
            module.reference()
                    .location()
                    .filter(location -> location.getScheme().equals("file"))
                    .ifPresent(location -> entries.add(Path.of(location).toString()));
        }
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        for (; loader != null; loader = loader.getParent()) {
            for (URL url : loader instanceof URLClassLoader urls ? urls.getURLs() : new URL[0]) {
                entries.add(URLDecoder.decode(url.getPath().replace("+", "%2B"), StandardCharsets.UTF_8));
            }
        }
        entries.add(System.getProperty("java.class.path", ""));
        entries.remove("");
        return String.join(File.pathSeparator, entries);
    }
}
