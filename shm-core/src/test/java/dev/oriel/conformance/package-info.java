/** What MPI's one-sided chapter and Oriel's own documentation promise, checked through the API with real processes. */
@NullMarked
package dev.oriel.conformance;

import org.jspecify.annotations.NullMarked;
