package dev.oriel.stencil;

/** A sum or a maximum over the cells of a call, such as a residual. */
public final class Total {
    private final double ofNoCells;
    private volatile double value;

    Total(double ofNoCells) {
        this.ofNoCells = ofNoCells;
        value = ofNoCells;
    }

    /** Returns the total of the last {@link Stencil#apply} that returned. It covers that call's cells alone. */
    public double get() {
        return value;
    }

    double ofNoCells() {
        return ofNoCells;
    }

    void set(double newValue) {
        value = newValue;
    }
}
