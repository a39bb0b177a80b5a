/** Starts ranks, merges their output, and decides whose failure ended the job. */
@NullMarked
package dev.oriel.internal.launch;

import org.jspecify.annotations.NullMarked;
