package dev.oriel.ipc.journal;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.trace.Tracer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The tracer that writes Chronicle queues. Before Chronicle is initialised, it checks that the jars and JVM flags are
 * present, and turns off Chronicle's start-up messages and usage reporting.
 */
public final class ChronicleTracer implements Tracer {
    private static final String QUEUE_CLASS = "net.openhft.chronicle.queue.ChronicleQueue";

    /** What Chronicle needs of {@code java.base}. It asks for more, but not for writing a queue. */
    private static final List<Grant> GRANTS = List.of(
            new Grant("java.lang.reflect", true), new Grant("sun.nio.ch", false), new Grant("jdk.internal.ref", false));

    private record Grant(String packageName, boolean opened) {
        String option() {
            return (opened ? "--add-opens" : "--add-exports") + "=java.base/" + packageName + "=ALL-UNNAMED";
        }

        boolean isGivenTo(Module module) {
            Module base = Object.class.getModule();
            return opened ? base.isOpen(packageName, module) : base.isExported(packageName, module);
        }
    }

    /** For the service loader. */
    public ChronicleTracer() {}

    @Override
    public List<String> jvmOptions() {
        List<String> options =
                new ArrayList<>(GRANTS.stream().map(Grant::option).toList());
        options.add("--sun-misc-unsafe-memory-access=allow");
        if (Runtime.version().feature() >= 26) { // which warns when Chronicle sets final fields
            options.add("--enable-final-field-mutation=ALL-UNNAMED");
        }
        return options;
    }

    @Override
    public Log open(String directory, boolean callSites, Subject subject) {
        try {
            checkRequirements();
            silence();
            Path root = Files.createDirectories(Path.of(directory));
            Path folder = Files.createTempDirectory(root, RecordLayout.FOLDER_PREFIX + subject.rank() + "-");
            return new QueueLog(folder, callSites, subject);
        } catch (IOException | InvalidPathException e) {
            throw new RmaException(ErrorClass.IO, "Cannot write a journal in " + directory + ": " + e, e);
        } catch (NoClassDefFoundError e) {
            throw lacking("all that Chronicle Queue depends on; " + e.getMessage() + " is not on the class path");
        }
    }

    private static void checkRequirements() {
        Module chronicle;
        try {
            chronicle = Class.forName(QUEUE_CLASS, false, ChronicleTracer.class.getClassLoader())
                    .getModule();
        } catch (ClassNotFoundException _) {
            throw lacking("net.openhft:chronicle-queue on the class path");
        }
        if (chronicle.isNamed() || ChronicleTracer.class.getModule().isNamed()) {
            throw lacking("oriel-ipc and Chronicle Queue on the class path, not on the module path");
        }
        List<String> missing = GRANTS.stream()
                .filter(grant -> !grant.isGivenTo(chronicle))
                .map(Grant::option)
                .toList();
        if (!missing.isEmpty()) {
            throw lacking("this JVM to be started with " + String.join(" ", missing));
        }
    }

    private static void silence() {
        System.setProperty("chronicle.analytics.disable", "true");
        System.getProperties().putIfAbsent("chronicle.announcer.disable", "true");
        System.getProperties().putIfAbsent("chronicle.disk.monitor.disable", "true"); // QueueLog checks the space
        System.getProperties().putIfAbsent("slf4j.internal.verbosity", "ERROR"); // having no logger is fine
    }

    private static RmaException lacking(String what) {
        return new RmaException(ErrorClass.UNSUPPORTED_OPERATION, "ORIEL_TRACE is set, and tracing needs " + what);
    }
}
