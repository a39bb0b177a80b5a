/** What Oriel's own tests share, on top of {@link dev.oriel.junit}. */
@NullMarked
package dev.oriel.testing;

import org.jspecify.annotations.NullMarked;
