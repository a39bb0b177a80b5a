package dev.oriel.ipc;

import dev.oriel.RmaException;
import dev.oriel.Window;

/** An input for which a {@link WaitSet} can wait: a {@link Server}, a {@link Receiver} or a signal word. */
public sealed interface Waitable permits Server, Receiver, SignalWord {
    /**
     * Returns a word of a window that ranks raise with {@link Window#signal}. It ends a wait if it has changed since
     * this call or since it last ended one, and also if any rank of the job has died meanwhile.
     *
     * @throws RmaException as {@link Window#getLongAcquire} does
     */
    static Waitable signal(Window window, int target, long disp) {
        return new SignalWord(window, target, disp);
    }
}
