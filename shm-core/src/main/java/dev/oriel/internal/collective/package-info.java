/** What the ranks of a communicator do together. */
@NullMarked
package dev.oriel.internal.collective;

import org.jspecify.annotations.NullMarked;
