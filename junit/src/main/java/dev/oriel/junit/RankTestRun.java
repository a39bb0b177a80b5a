package dev.oriel.junit;

import dev.oriel.Communicator;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.commons.support.AnnotationSupport;

/** One run of a {@link RankTest}. It keeps JUnit from calling the test's methods here, and has the ranks call them. */
@SuppressWarnings("NullAway.Init")
final class RankTestRun
        implements BeforeEachCallback,
                ParameterResolver,
                InvocationInterceptor,
                TestExecutionExceptionHandler,
                AfterEachCallback {
    private static final ExtensionContext.Namespace NAMESPACE = ExtensionContext.Namespace.create(RankTestRun.class);
    private static final Duration NO_LIMIT = ChronoUnit.CENTURIES.getDuration();

    private final int ranks;
    private @Nullable Sandbox sandbox;
    private RankJob<Boolean> job;
    private TestMethod method;

    RankTestRun(int ranks) {
        this.ranks = ranks;
    }

    /** Starts the JVMs here, so that a short {@code @Timeout} is not spent on that. */
    @Override
    public void beforeEach(ExtensionContext context) {
        context.getRoot().getStore(NAMESPACE).getOrComputeIfAbsent(Reuse.class, _ -> new Reuse(TestRun.enter()));
        sandbox = Sandbox.open();
        method = TestMethod.of(context, sandbox.directory());
        job = sandbox.newJob(ranks);
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        return type == Communicator.class || (type == Path.class && !parameter.isAnnotated(TempDir.class));
    }

    /** The ranks supply the real arguments. */
    @Override
    public @Nullable Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return null;
    }

    @Override
    public void interceptBeforeEachMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context) {
        invocation.skip();
    }

    @Override
    public void interceptTestTemplateMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context)
            throws InterruptedException {
        invocation.skip();
        job.run(method, hasTimeout(context) ? NO_LIMIT : Jvm.DEADLINE);
    }

    @Override
    public void interceptAfterEachMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context) {
        invocation.skip();
    }

    private static boolean hasTimeout(ExtensionContext context) {
        boolean annotated = Stream.iterate(
                        context,
                        level -> level != null,
                        level -> level.getParent().orElse(null))
                .anyMatch(level -> AnnotationSupport.isAnnotated(level.getElement(), Timeout.class));
        return annotated
                || Stream.of(
                                Timeout.DEFAULT_TIMEOUT_PROPERTY_NAME,
                                Timeout.DEFAULT_TESTABLE_METHOD_TIMEOUT_PROPERTY_NAME,
                                Timeout.DEFAULT_TEST_TEMPLATE_METHOD_TIMEOUT_PROPERTY_NAME)
                        .anyMatch(
                                name -> context.getConfigurationParameter(name).isPresent());
    }

    /** JUnit's time-out says only that the time is up. The ranks are still where they hang, so they can be asked. */
    @Override
    public void handleTestExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
        throw failure instanceof TimeoutException ? job.failure(String.valueOf(failure.getMessage())) : failure;
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (sandbox != null) {
            sandbox.close();
        }
    }

    /** Keeps the idle JVMs until JUnit has run all tests. Before 5.13 it closes only a {@code CloseableResource}. */
    @SuppressWarnings("deprecation")
    private record Reuse(TestRun run) implements AutoCloseable, ExtensionContext.Store.CloseableResource {
        @Override
        public void close() {
            run.leave();
        }
    }
}
