package dev.oriel.stencil;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;

/** A sum or a maximum over the cells of a call, such as a residual. */
public final class Total {
    private final double ofNoCells;
    private volatile double value;
    private volatile boolean inAStencil;

    Total(double ofNoCells) {
        this.ofNoCells = ofNoCells;
        value = ofNoCells;
    }

    /**
     * Returns the total of the last {@link Stencil#apply} that returned. It covers that call's cells alone.
     *
     * @throws RmaException of class {@code ARG} if no stencil has been built since this total was declared
     */
    public double get() {
        if (!inAStencil) {
            throw new RmaException(ErrorClass.ARG, "No stencil computes this total: declare it before calling build()");
        }
        return value;
    }

    void markBuilt() {
        inAStencil = true;
    }

    double ofNoCells() {
        return ofNoCells;
    }

    void set(double newValue) {
        value = newValue;
    }
}
