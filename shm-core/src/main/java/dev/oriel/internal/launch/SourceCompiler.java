package dev.oriel.internal.launch;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.jspecify.annotations.Nullable;

/** Compiles a source file once for all ranks, with the neighbours that it uses, as {@code java File.java} would. */
final class SourceCompiler {
    /** The JVM's options that take a value and that the compiler needs too. */
    private static final Set<String> MODULE_OPTIONS =
            Set.of("--add-modules", "--add-exports", "--limit-modules", "--module-path", "-p", "--upgrade-module-path");

    private final Path source;
    private final List<String> shared;
    private final JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    private final DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    private final List<JavaFileObject> units;

    private SourceCompiler(Path source, List<String> jvmOptions) throws IOException {
        this.source = source;
        shared = sharedWithCompiler(jvmOptions);
        units = List.of(new AnyName(source));
    }

    /** Returns the main class: the first in the file that declares {@code main}, or else the first. */
    static String compile(Path source, String classPath, List<String> jvmOptions, Path classes) throws IOException {
        return new SourceCompiler(source, jvmOptions).compile(classPath, classes);
    }

    private static List<String> sharedWithCompiler(List<String> jvmOptions) {
        List<String> shared = new ArrayList<>(List.of("-proc:none"));
        for (int i = 0; i < jvmOptions.size(); i++) {
            String option = jvmOptions.get(i);
            if (option.equals("--enable-preview")) {
                shared.addAll(List.of(
                        option, "--source", Integer.toString(Runtime.version().feature())));
            } else if (MODULE_OPTIONS.contains(option) && i + 1 < jvmOptions.size()) {
                shared.addAll(List.of(option, jvmOptions.get(++i)));
            } else if (MODULE_OPTIONS.contains(option.split("=", 2)[0])) {
                shared.add(option);
            }
        }
        return shared;
    }

    private String compile(String classPath, Path classes) throws IOException {
        try (StandardJavaFileManager files =
                compiler.getStandardFileManager(diagnostics, null, StandardCharsets.UTF_8)) {
            JavacTask parser = (JavacTask) compiler.getTask(null, files, diagnostics, shared, null, units);
            CompilationUnitTree unit = parser.parse().iterator().next();
            failOnErrors();
            String packagePrefix = unit.getPackageName() == null ? "" : unit.getPackageName() + ".";

            List<String> options = new ArrayList<>(List.of("-g", "-Xlint:none", "-XDstringConcat=inline"));
            options.addAll(shared);
            options.addAll(Program.VECTOR_OPTIONS);
            options.addAll(List.of("-d", classes.toString(), "-cp", withoutWildcards(classPath)));
            options.addAll(List.of("-sourcepath", sourceRoot(packagePrefix).toString()));
            boolean _ = compiler.getTask(null, files, diagnostics, options, null, units)
                    .call();
            failOnErrors();
            return packagePrefix + mainClass(unit);
        } catch (IllegalArgumentException badOption) {
            throw new RmaException(
                    ErrorClass.ARG, "Cannot compile " + source + ": " + badOption.getMessage(), badOption);
        }
    }

    private void failOnErrors() {
        StringJoiner errors = new StringJoiner("\n", source + " does not compile:\n", "").setEmptyValue("");
        for (Diagnostic<?> diagnostic : diagnostics.getDiagnostics()) {
            if (diagnostic.getKind() == Diagnostic.Kind.ERROR) {
                errors.add(diagnostic.toString());
            }
        }
        if (errors.length() > 0) {
            throw new RmaException(ErrorClass.ARG, errors.toString());
        }
    }

    private Path sourceRoot(String packagePrefix) {
        Path directory = source.toAbsolutePath().resolveSibling("").normalize();
        if (!packagePrefix.isEmpty() && directory.endsWith(packagePrefix.replace('.', '/'))) {
            return directory
                    .resolve(packagePrefix.replaceAll("[^.]+\\.", "../"))
                    .normalize();
        }
        return directory;
    }

    /** Expands {@code lib/*}, which the {@code javac} command does but the compiler's API does not. */
    private static String withoutWildcards(String classPath) {
        StringJoiner expanded = new StringJoiner(File.pathSeparator);
        for (String entry : classPath.split(File.pathSeparator, -1)) {
            if (!entry.equals("*") && !entry.endsWith("/*")) {
                expanded.add(entry);
                continue;
            }
            File[] files = new File(entry.substring(0, entry.length() - 1) + ".").listFiles();
            for (File file : files == null ? new File[0] : files) {
                if (file.getName().endsWith(".jar")) {
                    expanded.add(file.getPath());
                }
            }
        }
        return expanded.toString();
    }

    private String mainClass(CompilationUnitTree unit) {
        @Nullable ClassTree first = null;
        for (Tree declaration : unit.getTypeDecls()) {
            if (declaration instanceof ClassTree type) {
                for (Tree member : type.getMembers()) {
                    if (member instanceof MethodTree method && method.getName().contentEquals("main")) {
                        return type.getSimpleName().toString();
                    }
                }
                first = first == null ? type : first;
            }
        }
        if (first == null) {
            throw new RmaException(ErrorClass.ARG, source + " declares no class and no main method");
        }
        return first.getSimpleName().toString();
    }

    /** A source file whose public class need not be named after it. */
    private static final class AnyName extends SimpleJavaFileObject {
        private final String text;

        AnyName(Path file) throws IOException {
            super(file.toUri(), Kind.SOURCE);
            String content = new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
            text = content.startsWith("\uFEFF") ? content.substring(1) : content;
        }

        @Override
        public CharSequence getCharContent(boolean ignoreEncodingErrors) {
            return text;
        }

        @Override
        public boolean isNameCompatible(String simpleName, Kind kind) {
            return kind == Kind.SOURCE && !simpleName.endsWith("-info");
        }
    }
}
