/** Writes each rank's calls to a Chronicle queue, and reads them back for {@code oriel trace}. */
@NullMarked
package dev.oriel.ipc.journal;

import org.jspecify.annotations.NullMarked;
