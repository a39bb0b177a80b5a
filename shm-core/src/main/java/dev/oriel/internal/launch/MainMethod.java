package dev.oriel.internal.launch;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A class's {@code main}, chosen as {@code java} does: static or not, with arguments or without, not private. */
record MainMethod(Class<?> type, Method method) {
    static MainMethod of(String className) throws ClassNotFoundException, NoSuchMethodException {
        Class<?> type = Class.forName(className, false, ClassLoader.getSystemClassLoader());
        Method method = find(type, 1);
        if (method == null) {
            method = find(type, 0);
        }
        if (method == null) {
            throw new NoSuchMethodException("it has no method void main() or void main(String[])");
        }
        return new MainMethod(type, method);
    }

    private static @Nullable Method find(Class<?> type, int parameters) {
        List<Method> methods = new ArrayList<>();
        for (Class<?> owner = type; owner != null && owner != Object.class; owner = owner.getSuperclass()) {
            methods.addAll(List.of(owner.getDeclaredMethods()));
        }
        methods.addAll(List.of(type.getMethods())); // adds the default methods of interfaces
        for (Method method : methods) {
            if (method.getName().equals("main")
                    && method.getReturnType() == void.class
                    && !Modifier.isPrivate(method.getModifiers())
                    && method.getParameterCount() == parameters
                    && (parameters == 0 || method.getParameterTypes()[0] == String[].class)) {
                return method;
            }
        }
        return null;
    }

    void invoke(String[] arguments) throws ReflectiveOperationException {
        Object receiver = Modifier.isStatic(method.getModifiers()) ? null : instantiate();
        method.setAccessible(true);
        method.invoke(receiver, method.getParameterCount() == 0 ? new Object[0] : new Object[] {arguments});
    }

    private Object instantiate() throws ReflectiveOperationException {
        for (Constructor<?> constructor : type.getDeclaredConstructors()) {
            if (constructor.getParameterCount() == 0 && !Modifier.isPrivate(constructor.getModifiers())) {
                constructor.setAccessible(true);
                return constructor.newInstance();
            }
        }
        throw new NoSuchMethodException("its main is not static, and it has no constructor without parameters");
    }
}
