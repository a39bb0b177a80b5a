package dev.oriel.internal.kernel;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.List;

/**
 * Makes copies of a class that differ in their constants.
 *
 * <p>The JIT keeps one profile and one compiled body for each method. A loop that has seen several kinds of segment or
 * several operations is compiled for all of them at once, and runs much slower than a loop that has seen one. So each
 * hot loop is written once, as a template, and its bytecode is loaded again as a hidden class for each combination that
 * a program really uses. The combination sits in static final fields, which the JIT folds, and so the speed of one copy
 * does not depend on what else the program does.
 *
 * <p>A template itself is never initialized. It must not contain lambdas, which would link to the original.
 */
final class Templates {
    private static final ClassValue<byte[]> BYTECODE = new ClassValue<>() {
        @Override
        protected byte[] computeValue(Class<?> template) {
            String file = template.getSimpleName() + ".class";
            try (InputStream in = template.getResourceAsStream(file)) {
                if (in == null) {
                    throw new FileNotFoundException(file);
                }
                return in.readAllBytes();
            } catch (IOException e) {
                throw new RmaException(
                        ErrorClass.UNSUPPORTED_OPERATION, "Oriel's class loader does not serve " + file, e);
            }
        }
    };

    private Templates() {}

    /** Returns an instance of a new copy of the template. */
    static <T> T instantiate(Class<T> type, Class<? extends T> template, Object... constants) {
        try {
            Class<?> copy = MethodHandles.lookup()
                    .defineHiddenClassWithClassData(BYTECODE.get(template), List.of(constants), true)
                    .lookupClass();
            return type.cast(copy.getDeclaredConstructor().newInstance());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot copy " + template, e);
        }
    }

    /** Returns one of a copy's constants to its static initializer. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    static <C> C constant(MethodHandles.Lookup copy, int index) {
        try {
            return (C) MethodHandles.classDataAt(copy, "_", Object.class, index);
        } catch (IllegalAccessException e) {
            throw new LinkageError("cannot read the constants of " + copy, e);
        }
    }
}
