package dev.oriel;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LayersTest {
    private static final String INTERNAL = "dev.oriel.internal.";
    /** From the bottom. */
    private static final List<String> LAYERS = List.of(
            "sys",
            "config",
            "memory",
            "trace",
            "wait",
            "job",
            "sync",
            "alloc",
            "datatype",
            "kernel",
            "collective",
            "window",
            "launch",
            "inspect",
            "api",
            "spi");

    private static final JavaClasses CORE = new ClassFileImporter()
            .importUrl(Window.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void noLayerUsesOneAboveIt() {
        assertThat(CORE).hasSizeGreaterThan(100);
        assertThat(dependencies()
                        .filter(use -> use.getTargetClass().getName().startsWith("dev.oriel."))
                        .filter(use -> !isValue(use.getTargetClass()))
                        .filter(use -> layer(use.getTargetClass()) > layer(use.getOriginClass()))
                        .map(Dependency::getDescription))
                .isEmpty();
    }

    @Test
    void theValuesThatAllLayersShareUseNothingElse() {
        assertThat(dependencies()
                        .filter(use -> isValue(use.getOriginClass()))
                        .filter(use -> use.getTargetClass().getName().startsWith("dev.oriel."))
                        .filter(use -> !isValue(use.getTargetClass()))
                        .map(Dependency::getDescription))
                .isEmpty();
    }

    @Test
    void onlyTheBottomLayerCallsNativeCode() {
        assertThat(dependencies()
                        .filter(use -> use.getTargetClass().getName().equals("java.lang.foreign.Linker"))
                        .map(use -> use.getOriginClass().getPackageName()))
                .containsOnly(INTERNAL + "sys");
    }

    private static Stream<Dependency> dependencies() {
        return CORE.stream().flatMap(type -> type.getDirectDependenciesFromSelf().stream());
    }

    /** The API's public enums and exceptions, and its sets of ranks. */
    private static boolean isValue(JavaClass type) {
        return !type.getName().startsWith(INTERNAL)
                && type.getModifiers().contains(JavaModifier.PUBLIC)
                && (type.isEnum() || type.isAssignableTo(RmaException.class) || type.isEquivalentTo(Group.class));
    }

    private static int layer(JavaClass type) {
        String name = type.getPackageName();
        if (!name.startsWith(INTERNAL)) {
            return LAYERS.indexOf("api");
        }
        assertThat(LAYERS).contains(name.substring(INTERNAL.length()));
        return LAYERS.indexOf(name.substring(INTERNAL.length()));
    }
}
