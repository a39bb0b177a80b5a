package dev.oriel.launch;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.internal.launch.Bindings;
import dev.oriel.internal.launch.JobPlan;
import dev.oriel.internal.launch.Supervisor;
import dev.oriel.internal.sys.Platform;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Starts a program as the ranks of one job. Each rank is a new JVM, from the same JDK as the caller, in which
 * {@code Communicator.world()} joins that job.
 *
 * {@snippet :
 * try (RunningJob job = Launcher.of("com.example.Solver").arguments("--steps", "100").start(4)) {
 *     int exitCode = job.await();
 * }
 * }
 *
 * <p>No rank outlives the calling JVM, however that ends. A launcher is not thread-safe. It can start any number of
 * jobs, and changing it does not affect those already started. Only {@link #start} blocks.
 */
public final class Launcher {
    private final String program;
    private final List<String> arguments = new ArrayList<>();
    private final List<String> jvmOptions = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>();
    private @Nullable String classPath;
    private OutputStream out = System.out;
    private OutputStream err = System.err;
    private boolean tagOutput;
    private boolean inheritInput;
    private boolean keepGoing;
    private Duration grace = Duration.ofSeconds(2);
    private BindTo unit = BindTo.NONE;
    private @Nullable String cpus;
    private boolean strictBinding;
    private boolean reportBindings;
    private @Nullable Duration timeout;
    private Consumer<? super RunningJob> onTimeout = _ -> {};

    private Launcher(String program) {
        this.program = Objects.requireNonNull(program, "program");
    }

    /**
     * Returns a launcher for a source file ({@code Hello.java}), an executable jar ({@code app.jar}) or a class
     * ({@code com.example.Main}). Any {@code main} method that {@code java} accepts will do.
     */
    public static Launcher of(String program) {
        return new Launcher(program);
    }

    /** Adds arguments for the program's {@code main}. */
    public Launcher arguments(String... arguments) {
        this.arguments.addAll(List.of(arguments));
        return this;
    }

    /** Adds options for every rank's JVM, such as {@code -Xmx2g}. The launcher always adds those that Oriel needs. */
    public Launcher jvmOptions(String... options) {
        jvmOptions.addAll(List.of(options));
        return this;
    }

    /**
     * Sets the ranks' class path, written as for {@code java -cp}; Oriel's core is added to it. The default is this
     * JVM's class path and module path.
     */
    public Launcher classPath(String classPath) {
        this.classPath = Objects.requireNonNull(classPath, "classPath");
        return this;
    }

    /**
     * Sets an environment variable for every rank. The ranks also inherit this process's environment.
     *
     * @throws RmaException of class {@code ARG} if the name or value is invalid, or the launcher sets that variable
     *     itself
     */
    public Launcher environment(String name, String value) {
        JobPlan.checkVariable(name, value);
        environment.put(name, value);
        return this;
    }

    /**
     * Sends the ranks' standard output and error, merged by whole lines, to these streams instead of {@code
     * System.out} and {@code System.err}. The launcher's own messages go to {@code err}. Neither is closed.
     */
    public Launcher output(OutputStream out, OutputStream err) {
        this.out = Objects.requireNonNull(out, "out");
        this.err = Objects.requireNonNull(err, "err");
        return this;
    }

    /** Sets whether each line of output starts with its rank, as in {@code [2] }. Off by default. */
    public Launcher tagOutput(boolean tagOutput) {
        this.tagOutput = tagOutput;
        return this;
    }

    /**
     * Sets whether rank 0 reads this process's standard input. Off by default. The other ranks always have empty input.
     */
    public Launcher inheritInput(boolean inheritInput) {
        this.inheritInput = inheritInput;
        return this;
    }

    /** Sets whether the other ranks go on when one fails. By default the first failure ends the job. */
    public Launcher keepGoing(boolean keepGoing) {
        this.keepGoing = keepGoing;
        return this;
    }

    /**
     * Sets what each rank is bound to; by default, nothing. Binding needs {@code oriel-affinity} on this JVM's class
     * path, and {@link BindTo#CORE} on the ranks' too.
     */
    public Launcher bindTo(BindTo unit) {
        this.unit = Objects.requireNonNull(unit, "unit");
        return this;
    }

    /**
     * Sets how CPUs are assigned to bound ranks. With {@link BindTo#NUMA}, a rank gets the node of its CPU. The plan is
     * {@code compact} (the default for cores), {@code scatter} (the default for nodes), or a list in the order of the
     * ranks, such as {@code 4-7,2}.
     */
    public Launcher cpus(String plan) {
        cpus = Objects.requireNonNull(plan, "plan");
        return this;
    }

    /**
     * Sets whether a rank that cannot be bound, or would share a core, fails the job. By default the problem is only
     * reported.
     */
    public Launcher strictBinding(boolean strictBinding) {
        this.strictBinding = strictBinding;
        return this;
    }

    /** Sets whether each rank prints to standard error which CPUs it may run on. Off by default. */
    public Launcher reportBindings(boolean reportBindings) {
        this.reportBindings = reportBindings;
        return this;
    }

    /**
     * Ends the job, with exit code 124, if it still runs after {@code timeout}. Before that, {@code onTimeout} is
     * called on another thread and can look at the ranks, which still run; it must not wait for the job.
     *
     * @throws RmaException of class {@code ARG} unless the time-out is positive
     */
    public Launcher timeout(Duration timeout, Consumer<? super RunningJob> onTimeout) {
        if (!timeout.isPositive()) {
            throw new RmaException(ErrorClass.ARG, "The time-out is " + timeout + ", but must be positive");
        }
        this.timeout = timeout;
        this.onTimeout = Objects.requireNonNull(onTimeout, "onTimeout");
        return this;
    }

    /**
     * Sets the time between SIGTERM and SIGKILL when the job is ended, in which ranks can run their shutdown hooks. The
     * default is two seconds.
     *
     * @throws RmaException of class {@code ARG} unless it is from zero to a year
     */
    public Launcher grace(Duration grace) {
        if (grace.isNegative() || grace.toDays() > 365) {
            throw new RmaException(ErrorClass.ARG, "The grace time is " + grace + ", but must be from zero to a year");
        }
        this.grace = grace;
        return this;
    }

    /**
     * Starts a job of {@code size} ranks. Blocks while a source file is compiled and until all processes exist.
     *
     * @throws RmaException of class {@code SIZE} unless the size is from 1 to 256, {@code ARG} if the program's file
     *     is missing, does not compile or names no main class, or {@code IO} if a process cannot be started; also
     *     {@code ARG} for CPUs that cannot be used, {@code SIZE} if strictly bound ranks would share a core, and
     *     {@code UNSUPPORTED_OPERATION} if binding is not possible
     */
    public RunningJob start(int size) {
        Platform.check();
        Bindings.Request binding = new Bindings.Request(unit, cpus, strictBinding, reportBindings);
        JobPlan plan = new JobPlan(program, arguments, size, classPath, jvmOptions, environment, binding);
        Supervisor supervisor =
                new Supervisor(plan, new Supervisor.Streams(out, err, tagOutput, inheritInput), keepGoing, grace);
        RunningJob job = new RunningJob(plan, supervisor);
        Consumer<? super RunningJob> callback = onTimeout;
        supervisor.start(timeout, () -> callback.accept(job));
        Path _ = job.directory(); // links the first system call while the ranks start, and not after they have ended
        return job;
    }
}
