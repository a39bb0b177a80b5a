package dev.oriel.failure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.oriel.Communicator;
import dev.oriel.Datatype;
import dev.oriel.Op;
import dev.oriel.Window;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlainJavaTest extends Scene {
    static final class Program {
        static void main() {
            try (Communicator world = Communicator.world();
                    Window window = Window.allocateShared(world, 8192, 8)) {
                window.fence();
                window.accumulate(0, 0, MemorySegment.ofArray(new long[1024]).fill((byte) 1), Datatype.LONG, Op.SUM);
                window.fence();
                System.out.println("got " + Long.toHexString(window.getLong(0, 1023)));
            }
        }
    }

    private static String locationOf(Class<?> type) throws Exception {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI())
                .toString();
    }

    @ParameterizedTest
    @CsvSource({"false, ALL-UNNAMED", "true, dev.oriel"})
    void theCoreWorksOnJavaBaseWithNoFlagAndTheJvmNamesTheOneToAdd(boolean asModule, String module) throws Exception {
        String core = locationOf(Window.class);
        String tests = locationOf(Program.class);
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(
                asModule
                        ? List.of(
                                "-p", core, "--limit-modules", "dev.oriel", "--add-modules", "dev.oriel", "-cp", tests)
                        : List.of("--limit-modules", "java.base", "-cp", core + ":" + tests));
        command.add(Program.class.getName());
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("ORIEL_DIR", folder.base().toString());
        Process java = builder.start();
        own(java::destroyForcibly);

        assertThat(java.waitFor()).isZero();
        assertThat(java.getInputStream())
                .asString(UTF_8)
                .contains("got 101010101010101", "--enable-native-access=" + module);
    }
}
