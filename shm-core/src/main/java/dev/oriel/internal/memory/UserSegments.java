package dev.oriel.internal.memory;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.lang.foreign.MemorySegment;

/** Checks a user's segment ahead of a step that peers depend on, and that must not fail half way. */
public final class UserSegments {
    private UserSegments() {}

    public static void check(String role, MemorySegment buffer, boolean written) {
        if (!buffer.scope().isAlive()) {
            throw refusal(role, "belongs to an arena that is closed");
        }
        if (!buffer.isAccessibleBy(Thread.currentThread())) {
            throw refusal(role, "is confined to another thread");
        }
        if (written && buffer.isReadOnly()) {
            throw refusal(role, "is read-only");
        }
    }

    private static RmaException refusal(String role, String reason) {
        return new RmaException(ErrorClass.BUFFER, "The " + role + " " + reason);
    }
}
