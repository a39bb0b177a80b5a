package dev.oriel.ipc;

import dev.oriel.RmaException;
import dev.oriel.Window;

/** An input for which a {@link WaitSet} can wait: a {@link Server}, a {@link Receiver} or a signal word. */
public sealed interface Waitable permits Server, Receiver, SignalWord {
    /**
     * Returns an input for a word of a window that other ranks change with {@link Window#signal}. The input ends a wait
     * if the word has changed, or if any rank of the job has died, since this call or since it last ended a wait.
     *
     * @throws RmaException of class {@code RANK} if the target is {@link Window#PROC_NULL}, and as
     *     {@link Window#getLongAcquire} does
     */
    static Waitable signal(Window window, int target, long disp) {
        return new SignalWord(window, target, disp);
    }
}
