package dev.oriel.stencil;

import dev.oriel.ErrorClass;
import dev.oriel.RmaException;
import java.util.Arrays;

/** Stands, in a formula, for one of the arrays that {@link Stencil#apply} is given. */
public final class Field {
    final Stencil.Builder owner;
    final int index;

    Field(Stencil.Builder owner, int index) {
        this.owner = owner;
        this.index = index;
    }

    /**
     * Returns the field's value at that distance from the cell: {@code at(0, 0)} is the cell's own in two dimensions.
     *
     * @throws RmaException of class {@code ARG} unless there are 1 to 3 offsets
     */
    public Expr at(int... offsets) {
        if (offsets.length < 1 || offsets.length > Formula.MAX_DIMENSIONS) {
            throw new RmaException(
                    ErrorClass.ARG,
                    "A field takes one offset for each of its 1 to 3 dimensions, not " + offsets.length);
        }
        return Expr.load(owner, index, Arrays.stream(offsets).boxed().toList());
    }
}
