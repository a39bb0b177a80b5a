/** Active-target synchronisation on a bare window. */
@NullMarked
package dev.oriel.examples.epochs;

import org.jspecify.annotations.NullMarked;
