/** Datatypes: where the elements of a buffer lie, and how to walk over them. */
@NullMarked
package dev.oriel.internal.datatype;

import org.jspecify.annotations.NullMarked;
