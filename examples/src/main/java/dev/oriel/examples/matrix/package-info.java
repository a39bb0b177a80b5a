/** A global array and a shared work counter, multiplying matrices. */
@NullMarked
package dev.oriel.examples.matrix;

import org.jspecify.annotations.NullMarked;
