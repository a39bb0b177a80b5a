/** Starts the ranks of a job as JVMs on this host, as {@code oriel run} does. Start at {@link Launcher}. */
@NullMarked
package dev.oriel.launch;

import org.jspecify.annotations.NullMarked;
