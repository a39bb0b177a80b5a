/** Breadth-first search over a partitioned graph. */
@NullMarked
package dev.oriel.examples.bfs;

import org.jspecify.annotations.NullMarked;
