/** Runs parts of a test in other JVMs: as the ranks of a job, or as single processes. */
@NullMarked
package dev.oriel.testing;

import org.jspecify.annotations.NullMarked;
