package dev.oriel;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LayersTest {
    private static final String INTERNAL = "dev.oriel.internal.";
    /** From the bottom. */
    private static final List<String> LAYERS =
            List.of("sys", "job", "sync", "alloc", "data", "collective", "window", "launch", "api", "spi");
    /** Values that any layer may speak of, and the hooks through which other modules plug in. */
    private static final Set<String> OUTSIDE_THE_LAYERS = Set.of(
            "RmaException",
            "RankFailedException",
            "LockAbandonedException",
            "ErrorClass",
            "Group",
            "Op",
            "Comparison",
            "Flavor",
            "AllocationStrategy",
            "BindTo",
            "RankBinder",
            "Trace",
            "TraceEvent",
            "Tracer");

    private static final JavaClasses CORE = new ClassFileImporter()
            .importUrl(Window.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void noLayerUsesOneAboveIt() {
        assertThat(CORE).hasSizeGreaterThan(100);
        assertThat(dependencies()
                        .filter(use -> use.getTargetClass().getName().startsWith("dev.oriel."))
                        .filter(use -> !OUTSIDE_THE_LAYERS.contains(topLevelName(use.getTargetClass())))
                        .filter(use -> layer(use.getTargetClass()) > layer(use.getOriginClass()))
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

    private static String topLevelName(JavaClass type) {
        return type.getName().substring(type.getPackageName().length() + 1).replaceAll("\\$.*", "");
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
