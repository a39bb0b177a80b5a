/** A model of the life cycle of a named window and its ranks, checked in every interleaving within small bounds. */
@NullMarked
package dev.oriel.model;

import org.jspecify.annotations.NullMarked;
