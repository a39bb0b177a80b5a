/** The synchronisation protocols, each over words of shared memory. */
@NullMarked
package dev.oriel.internal.sync;

import org.jspecify.annotations.NullMarked;
