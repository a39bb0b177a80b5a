/** What Oriel's other modules plug into, and what they need of the core's internals. */
@NullMarked
package dev.oriel.internal.spi;

import org.jspecify.annotations.NullMarked;
