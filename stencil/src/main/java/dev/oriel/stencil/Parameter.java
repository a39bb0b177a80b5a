package dev.oriel.stencil;

/** A number in a formula that can change between calls, such as a time step. Changing it compiles nothing. */
public final class Parameter {
    private final Expr expr;
    private volatile double value;

    Parameter(Expr expr, double value) {
        this.expr = expr;
        this.value = value;
    }

    /** Returns the parameter for use in a formula. */
    public Expr expr() {
        return expr;
    }

    /** Sets the value for the calls that begin from now on. */
    public void set(double newValue) {
        value = newValue;
    }

    double get() {
        return value;
    }
}
