/** Turns samples into figures, and those into tables, charts and JSON. */
@NullMarked
package dev.oriel.bench.reports;

import org.jspecify.annotations.NullMarked;
