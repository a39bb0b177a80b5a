/** The work that Oriel is timed on. */
@NullMarked
package dev.oriel.bench.workloads;

import org.jspecify.annotations.NullMarked;
