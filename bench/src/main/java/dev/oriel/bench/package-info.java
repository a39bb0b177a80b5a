/** The benchmarks behind {@code oriel bench}: which rows there are, and how each is measured. */
@NullMarked
package dev.oriel.bench;

import org.jspecify.annotations.NullMarked;
