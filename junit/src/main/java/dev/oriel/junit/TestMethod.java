package dev.oriel.junit;

import static org.junit.platform.commons.support.HierarchyTraversalMode.BOTTOM_UP;
import static org.junit.platform.commons.support.HierarchyTraversalMode.TOP_DOWN;

import dev.oriel.Communicator;
import java.io.File;
import java.lang.annotation.Annotation;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * What a rank does for a {@link RankTest}: JUnit's life cycle of one test, on instances of its own.
 *
 * @param classes the test's class, after those that enclose it if it is {@code @Nested}
 */
record TestMethod(
        List<Class<?>> classes,
        Class<?> declaringClass,
        String name,
        List<Class<?>> parameterTypes,
        String displayName,
        Set<String> tags,
        Path directory)
        implements Sandbox.RankTask<Boolean>, TestInfo {

    static TestMethod of(ExtensionContext context, Path directory) {
        Method method = context.getRequiredTestMethod();
        return new TestMethod(
                context.getRequiredTestInstances().getAllInstances().stream()
                        .<Class<?>>map(Object::getClass)
                        .toList(),
                method.getDeclaringClass(),
                method.getName(),
                List.of(method.getParameterTypes()),
                context.getDisplayName(),
                Set.copyOf(context.getTags()),
                directory);
    }

    @Override
    public Boolean call(Communicator world) throws ReflectiveOperationException {
        List<Object> instances = new ArrayList<>();
        for (Class<?> type : classes) {
            instances.add(instantiate(type, instances, world));
        }
        List<Throwable> failures = new ArrayList<>();
        try {
            for (Object instance : instances) {
                methods(instance, BeforeEach.class, TOP_DOWN).forEach(method -> invoke(method, instance, world));
            }
            invoke(getTestMethod().orElseThrow(), instances.getLast(), world);
        } catch (Throwable failure) {
            failures.add(failure);
            RankWork.noteFailure();
            world.close(); // or a collective call in an @AfterEach method would meet another rank's in the test
        }
        for (Object instance : instances.reversed()) {
            for (Method method : methods(instance, AfterEach.class, BOTTOM_UP)) {
                try {
                    invoke(method, instance, world);
                } catch (Throwable failure) {
                    failures.add(failure);
                }
            }
        }
        instances.reversed().forEach(instance -> closeFields(instance, failures));
        if (!failures.isEmpty()) {
            failures.stream().skip(1).forEach(failures.getFirst()::addSuppressed);
            TestMethod.<RuntimeException>rethrow(failures.getFirst());
        }
        return true;
    }

    private Object instantiate(Class<?> type, List<Object> enclosing, Communicator world)
            throws ReflectiveOperationException {
        Constructor<?> constructor = Arrays.stream(type.getDeclaredConstructors())
                .filter(candidate -> !candidate.isSynthetic())
                .findFirst()
                .orElseThrow();
        constructor.setAccessible(true);
        Class<?>[] types = constructor.getParameterTypes();
        Object[] arguments = new Object[types.length];
        for (int i = 0; i < types.length; i++) {
            arguments[i] =
                    i == 0 && !enclosing.isEmpty() ? enclosing.getLast() : argument(types[i], constructor, world);
        }
        try {
            Object instance = constructor.newInstance(arguments);
            for (Field field : AnnotationSupport.findAnnotatedFields(type, TempDir.class)) {
                if (!Modifier.isStatic(field.getModifiers())) {
                    field.setAccessible(true);
                    field.set(instance, argument(field.getType(), constructor, world));
                }
            }
            return instance;
        } catch (InvocationTargetException e) {
            throw TestMethod.<RuntimeException>rethrow(e.getTargetException());
        }
    }

    /** Finds {@code @AutoClose} by its name, since JUnit has it only from 5.11 on. */
    private static void closeFields(Object instance, List<Throwable> failures) {
        for (Field field : ReflectionSupport.findFields(
                instance.getClass(), field -> !Modifier.isStatic(field.getModifiers()), BOTTOM_UP)) {
            for (Annotation annotation : field.getAnnotations()) {
                if (annotation.annotationType().getName().equals("org.junit.jupiter.api.AutoClose")) {
                    try {
                        String closer = (String)
                                annotation.annotationType().getMethod("value").invoke(annotation);
                        close(
                                ReflectionSupport.tryToReadFieldValue(field, instance)
                                        .get(),
                                field.getType(),
                                closer);
                    } catch (Throwable failure) {
                        failures.add(failure);
                    }
                }
            }
        }
    }

    /** The declared type comes first, because the JDK does not open the classes behind its interfaces. */
    private static void close(@Nullable Object value, Class<?> declared, String closer) {
        if (value != null) {
            Method method = ReflectionSupport.findMethod(declared, closer)
                    .or(() -> ReflectionSupport.findMethod(value.getClass(), closer))
                    .orElseThrow(
                            () -> new ExtensionConfigurationException(value.getClass() + " has no " + closer + "()"));
            ReflectionSupport.invokeMethod(method, value);
        }
    }

    private static List<Method> methods(
            Object instance, Class<? extends Annotation> role, HierarchyTraversalMode order) {
        return AnnotationSupport.findAnnotatedMethods(instance.getClass(), role, order);
    }

    private void invoke(Method method, Object instance, Communicator world) {
        Object[] arguments = Arrays.stream(method.getParameterTypes())
                .map(type -> argument(type, method, world))
                .toArray();
        ReflectionSupport.invokeMethod(method, instance, arguments);
    }

    private Object argument(Class<?> type, Executable taker, Communicator world) {
        if (type == Communicator.class) {
            return world;
        } else if (type == Path.class) {
            return directory;
        } else if (type == File.class) {
            return directory.toFile();
        } else if (type == TestInfo.class) {
            return this;
        }
        throw new ExtensionConfigurationException(taker.getName() + " takes a " + type.getName()
                + ", but a rank can be given only a Communicator, a Path and a TestInfo");
    }

    /** Throws any failure as it is, checked or not. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private static <T extends Throwable> T rethrow(Throwable failure) throws T {
        throw (T) failure;
    }

    @Override
    public String getDisplayName() {
        return displayName;
    }

    @Override
    public Set<String> getTags() {
        return tags;
    }

    @Override
    public Optional<Class<?>> getTestClass() {
        return Optional.of(classes.getLast());
    }

    @Override
    public Optional<Method> getTestMethod() {
        return ReflectionSupport.findMethod(declaringClass, name, parameterTypes.toArray(new Class<?>[0]));
    }
}
