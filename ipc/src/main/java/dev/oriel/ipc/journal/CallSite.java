package dev.oriel.ipc.journal;

import dev.oriel.Window;
import java.lang.StackWalker.StackFrame;

/** Finds the line of the program that has called the library. */
final class CallSite {
    private static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    /** Goes by name and by jar: the examples share the first, and a program packed with the library the second. */
    private static final ClassValue<Boolean> IS_PROGRAM = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            boolean library = type.getName().startsWith("dev.oriel.")
                    && (isBeside(type, Window.class) || isBeside(type, CallSite.class));
            return !library && type.getClassLoader() != null;
        }
    };

    private CallSite() {}

    /** Returns the line as a stack trace would give it, or nothing on a thread that is the library's own. */
    static String find() {
        return WALKER.walk(frames -> frames.filter(frame -> IS_PROGRAM.get(frame.getDeclaringClass()))
                .findFirst()
                .map(CallSite::describe)
                .orElse(""));
    }

    private static String describe(StackFrame frame) {
        String file = frame.getFileName() == null ? "no source" : frame.getFileName() + ":" + frame.getLineNumber();
        return frame.getClassName() + "." + frame.getMethodName() + "(" + file + ")";
    }

    private static boolean isBeside(Class<?> type, Class<?> other) {
        return type.getProtectionDomain().equals(other.getProtectionDomain());
    }
}
