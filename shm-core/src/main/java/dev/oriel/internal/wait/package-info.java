/** The one way to wait: spin, yield, then sleep on a futex. */
@NullMarked
package dev.oriel.internal.wait;

import org.jspecify.annotations.NullMarked;
