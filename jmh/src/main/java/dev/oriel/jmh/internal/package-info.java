/** Tables and drawings, for the harness and for {@code oriel bench}. They are no part of the API. */
@NullMarked
package dev.oriel.jmh.internal;

import org.jspecify.annotations.NullMarked;
