package dev.oriel.cli;

import dev.oriel.launch.BindTo;
import dev.oriel.launch.Launcher;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where ranks run. */
final class BindingOptions {
    @Option(
            names = "--bind-to",
            paramLabel = "core|numa|none",
            description = "Pin each rank's main thread, keep each rank on one NUMA node (the default), or neither.")
    private @Nullable BindTo unit;

    @Option(
            names = "--cpus",
            paramLabel = "compact|scatter|LIST",
            description = "Which CPUs the ranks get, as in 4-7,2. Without --bind-to, it binds to cores.")
    private @Nullable String plan;

    @Option(names = "--strict-binding", description = "Fail if a rank cannot be bound, or would share a core.")
    private boolean strict;

    @Option(names = "--report-bindings", description = "Let each rank say where it really runs.")
    private boolean report;

    void applyTo(Launcher launcher) {
        BindTo usual = plan == null ? BindTo.NUMA : BindTo.CORE;
        launcher.bindTo(unit == null ? usual : unit).strictBinding(strict).reportBindings(report);
        if (plan != null) {
            launcher.cpus(plan);
        }
    }
}
