/** A job's files, who is alive in it, and the one way to wait. */
@NullMarked
package dev.oriel.internal.job;

import org.jspecify.annotations.NullMarked;
