package dev.oriel.internal.launch;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.StringTokenizer;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import org.jspecify.annotations.Nullable;

/**
 * What the user asked to run, reduced to a main class.
 *
 * @param location the class path entry that the program itself brings, or nothing
 * @param compiled whether that entry is a temporary directory
 */
record Program(String mainClass, String location, List<String> jvmOptions, boolean compiled) {
    static final String VECTOR_MODULE = "jdk.incubator.vector";

    /** Empty on a runtime that was linked without the Vector API. */
    static final List<String> VECTOR_OPTIONS =
            ModuleFinder.ofSystem().find(VECTOR_MODULE).isPresent()
                    ? List.of("--add-modules=" + VECTOR_MODULE)
                    : List.of();

    static Program resolve(String program, String classPath, List<String> jvmOptions) {
        if (program.endsWith(".java")) {
            return compile(readable(program), classPath, jvmOptions);
        }
        if (program.endsWith(".jar")) {
            return ofJar(readable(program));
        }
        if (program.isBlank() || program.contains("/") || program.endsWith(".class")) {
            throw new RmaException(
                    ErrorClass.ARG, "\"" + program + "\" is not a .java file, a .jar file or the name of a class");
        }
        return new Program(program, "", List.of(), false);
    }

    private static File readable(String name) {
        File file = new File(name);
        if (!file.isFile() || !file.canRead()) {
            throw new RmaException(
                    ErrorClass.ARG, (file.exists() ? "Cannot read the file " : "There is no file ") + name);
        }
        return file;
    }

    private static Program compile(File source, String classPath, List<String> jvmOptions) {
        if (ModuleLayer.boot().findModule("jdk.compiler").isEmpty()) {
            throw new RmaException(
                    ErrorClass.UNSUPPORTED_OPERATION,
                    "Running " + source + " needs a JDK, with its module jdk.compiler");
        }
        File classes = null;
        try {
            classes = Files.createTempDirectory("oriel-classes-").toFile();
            String mainClass = SourceCompiler.compile(source.toPath(), classPath, jvmOptions, classes.toPath());
            Program program = new Program(mainClass, classes.getPath(), List.of(), true);
            classes = null;
            return program;
        } catch (IOException e) {
            throw new RmaException(ErrorClass.IO, "Cannot compile " + source + ": " + e, e);
        } finally {
            if (classes != null) {
                deleteTree(classes);
            }
        }
    }

    private static Program ofJar(File file) {
        Attributes attributes;
        try (JarFile jar = new JarFile(file)) {
            Manifest manifest = jar.getManifest();
            attributes = manifest == null ? new Attributes() : manifest.getMainAttributes();
        } catch (IOException e) {
            throw new RmaException(ErrorClass.ARG, file + " is not a jar: " + e.getMessage(), e);
        }
        String mainClass = attributes.getValue(Attributes.Name.MAIN_CLASS);
        if (mainClass == null) {
            throw new RmaException(
                    ErrorClass.ARG, file + " names no Main-Class; put it on the class path and name the class");
        }
        List<String> options = new ArrayList<>();
        addAccess(attributes.getValue("Add-Exports"), "--add-exports=", options);
        addAccess(attributes.getValue("Add-Opens"), "--add-opens=", options);
        return new Program(mainClass.strip(), file.getPath(), options, false);
    }

    /** Grants what {@code java -jar} would; on the class path a manifest's requests are ignored. */
    private static void addAccess(@Nullable String packages, String option, List<String> options) {
        StringTokenizer names = new StringTokenizer(packages == null ? "" : packages);
        while (names.hasMoreTokens()) {
            options.add(option + names.nextToken() + "=ALL-UNNAMED");
        }
    }

    void deleteClasses() {
        if (compiled) {
            deleteTree(new File(location));
        }
    }

    private static void deleteTree(File file) {
        File[] children = file.listFiles();
        if (children != null) {
            for (File child : children) {
                deleteTree(child);
            }
        }
        boolean _ = file.delete(); // a leftover in the temporary directory is no reason to fail a job
    }
}
