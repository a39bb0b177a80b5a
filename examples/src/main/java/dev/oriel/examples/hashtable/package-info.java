/** A lock-free hash table over all ranks. */
@NullMarked
package dev.oriel.examples.hashtable;

import org.jspecify.annotations.NullMarked;
