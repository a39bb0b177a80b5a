/** A read-only look at a job from outside, for the command. */
@NullMarked
package dev.oriel.internal.inspect;

import org.jspecify.annotations.NullMarked;
