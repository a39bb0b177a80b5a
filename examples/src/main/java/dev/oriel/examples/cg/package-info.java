/** Conjugate gradients on a sparse matrix: the ghost exchange for irregular data. */
@NullMarked
package dev.oriel.examples.cg;

import org.jspecify.annotations.NullMarked;
