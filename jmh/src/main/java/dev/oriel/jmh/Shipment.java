package dev.oriel.jmh;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.NotSerializableException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.Serial;
import java.io.Serializable;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Carries a factory to the other ranks. An anonymous class, or a lambda that makes one or reads a field, holds the
 * benchmark in which it is written, and that is not serializable. So each rank gets a copy of the benchmark instead.
 */
final class Shipment extends ObjectOutputStream {
    private static final String JOB_IN_CONSTRUCTOR =
            "The other ranks make a copy of the benchmark, and each copy would start a job of its own. Start the"
                    + " BenchmarkJob in a set-up method, not in a constructor or a field's initializer";
    private static final ScopedValue<Boolean> COPYING = ScopedValue.newInstance();
    /** The fields that this rank's copies lack. Only its main thread uses the set. */
    private static final Set<String> LEFT_BEHIND = new TreeSet<>();

    /** The classes in which the lambdas and inner classes met so far are written. */
    private final Set<String> owners = new HashSet<>();

    private Shipment(OutputStream bytes) throws IOException {
        super(bytes);
        enableReplaceObject(true);
    }

    static byte[] pack(Workload.Factory factory) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new Shipment(bytes)) {
            out.writeObject(factory);
        } catch (NotSerializableException e) {
            throw new RmaException(
                    ErrorClass.ARG,
                    "The factory cannot be sent to the other ranks, because it holds a " + e.getMessage()
                            + ", which is not serializable. Create that object inside the factory, or write the factory"
                            + " in a static method and pass it the values that it needs");
        } catch (IOException e) {
            throw new RmaException(ErrorClass.ARG, "The factory cannot be sent to the other ranks: " + e);
        }
        return bytes.toByteArray();
    }

    static Workload.Factory unpack(byte[] bytes) throws IOException, ClassNotFoundException {
        LEFT_BEHIND.clear();
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
            return (Workload.Factory) in.readObject();
        }
    }

    static void checkNotCopying() {
        if (COPYING.isBound()) {
            throw new RmaException(ErrorClass.ARG, JOB_IN_CONSTRUCTOR);
        }
    }

    static void explainNulls(PrintStream out) {
        if (!LEFT_BEHIND.isEmpty()) {
            out.println("The benchmark's fields " + LEFT_BEHIND + " are null on this rank, because their values are not"
                    + " serializable. Create what the workload needs inside the factory");
        }
    }

    @Override
    protected Object replaceObject(Object value) throws IOException {
        if (value instanceof SerializedLambda lambda) {
            owners.add(lambda.getCapturingClass().replace('/', '.'));
        } else if (value instanceof Serializable) {
            Class<?> outer = value.getClass().getEnclosingClass();
            if (outer != null && !Modifier.isStatic(value.getClass().getModifiers())) {
                owners.add(outer.getName());
            }
        } else if (lineage(value.getClass()).anyMatch(type -> owners.contains(type.getName()))) {
            return Copy.of(value);
        }
        return value;
    }

    /** JMH runs a benchmark as a subclass of it. */
    private static Stream<Class<?>> lineage(Class<?> type) {
        return Stream.iterate(type, next -> next != Object.class, Class::getSuperclass);
    }

    /** A field's value. */
    private record Setting(
            Class<?> owner, String field, @Nullable Object value, boolean leftBehind) implements Serializable {}

    /**
     * Stands for an object that is made anew on arrival. A field whose value cannot be sent is null there, even if it
     * is final: what the constructor gives it would silently lack whatever the set-up has changed since.
     */
    private record Copy(Class<?> type, List<Setting> settings) implements Serializable {
        static Copy of(Object original) throws NotSerializableException {
            List<Setting> settings = new ArrayList<>();
            if (original instanceof Record) { // its fields cannot be set
                throw new NotSerializableException(original.getClass().getName());
            }
            try {
                var _ = original.getClass().getDeclaredConstructor(); // refuses here, and not on arrival
                for (Field field : lineage(original.getClass())
                        .flatMap(type -> Stream.of(type.getDeclaredFields()))
                        .filter(field -> !Modifier.isStatic(field.getModifiers()))
                        .toList()) {
                    field.setAccessible(true);
                    Object value = field.get(original);
                    boolean isFinal = Modifier.isFinal(field.getModifiers());
                    if (isFinal && value instanceof BenchmarkJob) {
                        throw new RmaException(ErrorClass.ARG, JOB_IN_CONSTRUCTOR);
                    }
                    if (isSerializable(value)) {
                        settings.add(new Setting(field.getDeclaringClass(), field.getName(), value, false));
                    } else if (!isFinal || !isLockOrLambda(value)) {
                        settings.add(new Setting(field.getDeclaringClass(), field.getName(), null, true));
                    }
                }
            } catch (RmaException e) {
                throw e;
            } catch (ReflectiveOperationException | RuntimeException cannotBeCopied) {
                throw new NotSerializableException(original.getClass().getName());
            }
            return new Copy(original.getClass(), settings);
        }

        private static boolean isLockOrLambda(Object value) {
            return value.getClass() == Object.class || value.getClass().isHidden();
        }

        private static boolean isSerializable(@Nullable Object value) {
            try (ObjectOutputStream trial = new ObjectOutputStream(OutputStream.nullOutputStream())) {
                trial.writeObject(value);
                return true;
            } catch (IOException e) {
                return false;
            }
        }

        @Serial
        private Object readResolve() throws InvalidObjectException {
            try {
                Constructor<?> constructor = type.getDeclaredConstructor();
                constructor.setAccessible(true);
                Object copy = ScopedValue.where(COPYING, true).call(constructor::newInstance);
                for (Setting setting : settings) {
                    Field field = setting.owner().getDeclaredField(setting.field());
                    field.setAccessible(true);
                    field.set(copy, setting.value());
                    if (setting.leftBehind()) {
                        LEFT_BEHIND.add(setting.field());
                    }
                }
                return copy;
            } catch (ReflectiveOperationException e) {
                throw new InvalidObjectException("Cannot copy the " + type.getName() + " of the factory", e);
            }
        }
    }
}
