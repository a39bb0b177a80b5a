/** The formula for one cell of a grid, applied to many cells at once. Start at {@link dev.oriel.stencil.Stencil}. */
@NullMarked
package dev.oriel.stencil;

import org.jspecify.annotations.NullMarked;
