/** The same work on Open MPI, Aeron, Chronicle Map and the bare hardware. */
@NullMarked
package dev.oriel.bench.peers;

import org.jspecify.annotations.NullMarked;
