package dev.oriel.ipc;

import dev.oriel.WaitPolicy;
import java.util.Objects;
import java.util.function.Supplier;
import org.agrona.concurrent.IdleStrategy;

/** Adapters between Oriel and Agrona. None of them needs a JVM flag. */
public final class Agrona {
    private Agrona() {}

    /**
     * Returns the policy that polls, and idles between any two looks. Most idle strategies have state, so each thread
     * that waits gets its own from {@code strategies}, and resets it when a wait begins.
     */
    public static WaitPolicy waitPolicy(Supplier<? extends IdleStrategy> strategies) {
        ThreadLocal<IdleStrategy> ofThread = ThreadLocal.withInitial(Objects.requireNonNull(strategies, "strategies"));
        return WaitPolicy.polling(pauses -> {
            IdleStrategy strategy = ofThread.get();
            if (pauses == 0) {
                strategy.reset();
            }
            strategy.idle();
        });
    }
}
