/** Arrays of one or more dimensions over a block, a window or any other memory, with indices that may be negative. */
@NullMarked
package dev.oriel.array;

import org.jspecify.annotations.NullMarked;
