/** How threads wait on shared memory: they spin, yield, and then sleep on a futex or poll. */
@NullMarked
package dev.oriel.internal.wait;

import org.jspecify.annotations.NullMarked;
