package dev.oriel.internal.window;

import dev.oriel.internal.job.JobFolder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Lets halos and channels, which lie in other packages than the API, get at what is behind its objects. The API
 * provides the one instance, so this layer need not know its classes.
 */
public abstract class ApiAccess {
    private static volatile @Nullable ApiAccess instance;

    public static void provide(ApiAccess access) {
        instance = access;
    }

    /** Never fails for a caller that has one of the API's objects. */
    public static ApiAccess get() {
        return Objects.requireNonNull(instance);
    }

    /** Takes a {@code Communicator}, and throws if it is closed. */
    public abstract WindowFactory windowsOf(Object communicator);

    /** Takes {@code JobOptions}. */
    public abstract JobFolder folderOf(Object options, String job);

    /** Takes a {@code Window}. */
    public abstract WindowEngine engineOf(Object window);
}
