package dev.oriel.stencil;

import java.util.Objects;

/** The cells at which a comparison holds. As in Java, none holds for NaN. Immutable. */
public final class Mask {
    private final Operation choice;
    private final Expr left;
    private final Expr right;

    Mask(Operation choice, Expr left, Expr right) {
        this.choice = choice;
        this.left = left;
        this.right = Objects.requireNonNull(right, "other");
    }

    /** Returns one value where the comparison holds, and another elsewhere. Both are computed at every cell. */
    public Expr choose(Expr ifSet, Expr otherwise) {
        return new Expr(choice, left, right, ifSet, otherwise);
    }
}
