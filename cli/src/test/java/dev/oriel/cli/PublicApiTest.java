package dev.oriel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Holds the public classes, their members and the command's options against {@code config/api.txt}. A line that is gone
 * is an incompatible change. New lines are promises for good, so they are added on purpose: {@code -Dapi.record}.
 * Each release has a frozen copy too, so that an edit of that file cannot hide a removal.
 */
class PublicApiTest {
    private static final Path RECORD = Path.of("../config/api.txt");
    private static final List<String> PACKAGES = List.of(
            "shm-core/dev.oriel",
            "shm-core/dev.oriel.array",
            "shm-core/dev.oriel.halo",
            "shm-core/dev.oriel.launch",
            "stencil/dev.oriel.stencil",
            "affinity/dev.oriel.affinity",
            "ipc/dev.oriel.ipc",
            "junit/dev.oriel.junit",
            "jmh/dev.oriel.jmh");

    private final SortedSet<String> api = new TreeSet<>();

    @BeforeEach
    void listWhatIsPublic() throws Exception {
        for (String entry : PACKAGES) {
            addPackage(entry.substring(0, entry.indexOf('/')), entry.substring(entry.indexOf('/') + 1));
        }
        addCommand(Oriel.commandLine());
    }

    @ParameterizedTest
    @ValueSource(strings = "0.1.0")
    void nothingReleasedIsGoneAndItsImplementersLackNoMethod(String release) throws IOException {
        List<String> released = Files.readAllLines(Path.of("src/test/released", release, "api.txt"));
        assertThat(released)
                .filteredOn(line -> !api.contains(line))
                .as("what %s had, and is no longer there", release)
                .isEmpty();

        // A class that was compiled against the release does not implement a method that came later.
        Set<String> types = released.stream().map(PublicApiTest::owner).collect(Collectors.toSet());
        assertThat(api)
                .filteredOn(line -> types.contains(owner(line)) && line.matches(".*\\babstract .*\\(.*"))
                .isNotEmpty()
                .isSubsetOf(released);
    }

    private static String owner(String line) {
        return line.substring(0, line.indexOf(": "));
    }

    @Test
    void nothingRecordedIsGoneAndNothingIsPublicUnrecorded() throws IOException {
        assertThat(api).noneMatch(line -> line.contains(".internal."));

        List<String> gone = new ArrayList<>(Files.readAllLines(RECORD));
        gone.removeAll(api);
        assertThat(gone).as("what programs may rely on, and is no longer there").isEmpty();
        if (Boolean.getBoolean("api.record")) {
            Files.write(RECORD, api);
        }
        api.removeAll(Files.readAllLines(RECORD));
        assertThat(api)
                .as("what is public and not recorded; see docs/contributing.md")
                .isEmpty();
    }

    private void addPackage(String module, String name) throws IOException, ReflectiveOperationException {
        try (Stream<Path> sources = Files.list(Path.of("..", module, "src/main/java", name.replace('.', '/')))) {
            for (Path source : sources.toList()) {
                String file = source.getFileName().toString();
                if (file.matches("\\w+\\.java")) {
                    addClass(Class.forName(
                            name + "." + file.replace(".java", ""),
                            false,
                            getClass().getClassLoader()));
                }
            }
        }
    }

    private void addClass(Class<?> type) throws IllegalAccessException {
        if (!isVisible(type.getModifiers())) {
            return;
        }
        add(type, type.toGenericString());
        if (type.getGenericSuperclass() != null && type.getSuperclass() != Object.class) {
            add(type, "extends " + type.getGenericSuperclass().getTypeName());
        }
        for (Type parent : type.getGenericInterfaces()) {
            add(type, "implements " + parent.getTypeName());
        }
        for (Field field : type.getDeclaredFields()) {
            if (isVisible(field.getModifiers())) {
                add(type, field.toGenericString() + inlinedValue(field));
            }
        }
        for (Constructor<?> constructor : type.getDeclaredConstructors()) {
            if (isVisible(constructor.getModifiers())) {
                add(type, constructor.toGenericString());
            }
        }
        for (Method method : type.getDeclaredMethods()) {
            if (isVisible(method.getModifiers()) && !method.isSynthetic()) {
                add(type, method.toGenericString().replace("synchronized ", ""));
            }
        }
        for (Class<?> nested : type.getDeclaredClasses()) {
            addClass(nested);
        }
    }

    /** The compiler copies a constant into the programs that use it, so its value is a promise too. */
    private static String inlinedValue(Field field) throws IllegalAccessException {
        boolean inlined = field.getType().isPrimitive() || field.getType() == String.class;
        return inlined && Modifier.isStatic(field.getModifiers()) ? " = " + field.get(null) : "";
    }

    private static boolean isVisible(int modifiers) {
        return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
    }

    private void add(Class<?> type, String member) {
        api.add(type.getName() + ": " + member.replace(type.getName() + ".", "").replace("public ", ""));
    }

    private void addCommand(CommandLine command) {
        for (OptionSpec option : command.getCommandSpec().options()) {
            for (String name : option.names()) {
                api.add(command.getCommandSpec().qualifiedName() + ": " + name);
            }
        }
        command.getSubcommands().values().forEach(this::addCommand);
    }
}
