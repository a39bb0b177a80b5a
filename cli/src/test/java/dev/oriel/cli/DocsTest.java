package dev.oriel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.cli.OrielProcess.Result;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compiles each Java block of the manual and runs it on two ranks. A comment on the line before it can say {@code
 * ranks: N}, or {@code compile only} for a program that does not end by itself or needs something else to run. Blocks
 * marked {@code file: NAME} are left to {@link ManualProjectsIT}.
 */
class DocsTest {
    private static final Pattern BLOCK = Pattern.compile(
            "(?:<!-- (?:ranks: (\\d+)|(compile only)|(file): \\S+) -->\\n)?```java\\n(.*?)```", Pattern.DOTALL);
    private static final Pattern PUBLIC_CLASS = Pattern.compile("(?m)^public (?:final )?class (\\w+)");
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#\\s]*)(?:#([^)]+))?\\)");

    record Program(Path page, int number, MatchResult block) {
        @Override
        public String toString() {
            return page.getFileName() + ", program " + number;
        }
    }

    static List<Path> pages() throws IOException {
        return pagesIn(Path.of(".."));
    }

    static List<Path> pagesIn(Path home) throws IOException {
        try (Stream<Path> docs = Files.walk(home.resolve("docs"), 2)) {
            return Stream.concat(Stream.of(home.resolve("README.md")), docs.sorted())
                    .filter(page -> page.toString().endsWith(".md"))
                    .toList();
        }
    }

    static List<Program> programs() throws IOException {
        List<Program> programs = new ArrayList<>();
        for (Path page : pages()) {
            int number = 0;
            for (MatchResult block :
                    BLOCK.matcher(Files.readString(page)).results().toList()) {
                if (block.group(3) == null) {
                    programs.add(new Program(page, ++number, block));
                }
            }
        }
        return programs;
    }

    @ParameterizedTest
    @MethodSource("programs")
    void everyProgramCompilesAndRuns(Program program, @TempDir Path directory) throws Exception {
        String source = program.block().group(4);
        String name = PUBLIC_CLASS
                .matcher(source)
                .results()
                .map(found -> found.group(1))
                .findFirst()
                .orElse("Main");
        Path file = Files.writeString(directory.resolve(name + ".java"), source);
        ByteArrayOutputStream messages = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, messages, messages, "-proc:none", "--add-modules=jdk.incubator.vector", file.toString());
        assertThat(status).as(() -> messages.toString(StandardCharsets.UTF_8)).isZero();

        if (program.block().group(2) == null) {
            String ranks =
                    program.block().group(1) == null ? "2" : program.block().group(1);
            Result result = OrielProcess.finish(OrielProcess.builder("run", "-n", ranks, "--timeout", "90s", name)
                    .directory(directory.toFile())
                    .start());
            assertThat(result.err()).isEmpty();
            assertThat(result.exitCode()).isZero();
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyLinkLeadsSomewhere(Path page) throws IOException {
        assertLinksLeadSomewhere(page);
    }

    static void assertLinksLeadSomewhere(Path page) throws IOException {
        for (MatchResult link : LINK.matcher(Files.readString(page)).results().toList()) {
            Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
            assertThat(target).exists();
            if (link.group(2) != null) {
                assertThat(anchors(target)).as(link.group()).contains(link.group(2));
            }
        }
    }

    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(line -> line.toLowerCase(Locale.ROOT)
                        .replaceAll("^#+ |[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }
}
