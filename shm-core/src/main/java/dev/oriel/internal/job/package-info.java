/** A job's files, how a process enters and leaves it, and what has become of its ranks. */
@NullMarked
package dev.oriel.internal.job;

import org.jspecify.annotations.NullMarked;
