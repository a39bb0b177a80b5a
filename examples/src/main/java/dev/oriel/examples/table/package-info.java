/** One read-only table in place of a copy for each JVM. */
@NullMarked
package dev.oriel.examples.table;

import org.jspecify.annotations.NullMarked;
