package dev.oriel.ipc;

import dev.oriel.RmaException;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.spi.Attachment;
import dev.oriel.internal.wait.WaitScope;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;

/**
 * What a {@link WaitSet} needs to know about one {@link Waitable}.
 *
 * @param bell the address of the futex word that is woken when the input may be ready
 * @param hasNews tells whether the input is ready. It must be called inside a guard of the lifetime
 * @param errors passes an error to the right handler, and returns the exception to throw
 */
record Input(
        Lifetime lifetime, WaitScope scope, long bell, BooleanSupplier hasNews, UnaryOperator<RmaException> errors) {
    static Input of(Attachment attachment, long bell, BooleanSupplier hasNews) {
        return new Input(attachment.lifetime(), attachment.scope(), bell, hasNews, attachment::handled);
    }
}
