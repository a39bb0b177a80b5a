package dev.oriel.ipc;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import dev.oriel.Window;
import dev.oriel.internal.job.Job;
import dev.oriel.internal.window.ApiAccess;
import dev.oriel.internal.window.WindowEngine;

/** See {@link Waitable#signal}. */
final class SignalWord implements Waitable {
    private final Window window;
    private final WindowEngine engine;
    private final Job job;
    private final int target;
    private final long disp;
    private long wordSeen;
    private int deathsSeen;

    SignalWord(Window window, int target, long disp) {
        this.window = window;
        this.target = target;
        this.disp = disp;
        engine = ApiAccess.get().engineOf(window);
        job = engine.job();
        if (target == Window.PROC_NULL) {
            throw handled(new RmaException(ErrorClass.RANK, "No signal ever comes to PROC_NULL"));
        }
        deathsSeen = job.peerDeaths();
        wordSeen = window.getLongAcquire(target, disp);
    }

    Input input() {
        return new Input(
                engine.lifetime(), engine.scope(), engine.signalling().bell(target), this::hasChanged, this::handled);
    }

    private boolean hasChanged() {
        long word = engine.signalling().peek(target, disp);
        int deaths = job.peerDeaths();
        boolean changed = word != wordSeen || deaths != deathsSeen;
        wordSeen = word;
        deathsSeen = deaths;
        return changed;
    }

    private RmaException handled(RmaException met) {
        RmaException error = engine.lifetime().explain(met);
        window.errorHandler().handle(window.communicator(), window, error);
        return error;
    }
}
