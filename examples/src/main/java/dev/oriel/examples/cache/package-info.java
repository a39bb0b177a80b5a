/** A cache that the threads of several JVMs share. */
@NullMarked
package dev.oriel.examples.cache;

import org.jspecify.annotations.NullMarked;
