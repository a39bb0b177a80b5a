package dev.oriel.ipc;

import dev.oriel.RmaException;
import dev.oriel.internal.memory.Lifetime;
import dev.oriel.internal.spi.Attachment;
import dev.oriel.internal.wait.WaitScope;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;

/**
 * A {@link Waitable} as a {@link WaitSet} needs it.
 *
 * @param bell the address of the bell that rings for its news
 * @param hasNews asked inside a guard of the lifetime
 * @param errors gives an error to the right handler, and returns what is to be thrown
 */
record Input(
        Lifetime lifetime, WaitScope scope, long bell, BooleanSupplier hasNews, UnaryOperator<RmaException> errors) {
    static Input of(Attachment attachment, long bell, BooleanSupplier hasNews) {
        return new Input(attachment.lifetime(), attachment.scope(), bell, hasNews, attachment::handled);
    }
}
