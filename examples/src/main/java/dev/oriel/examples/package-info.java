/** What the examples share: their list, and their options. Each example has a package of its own. */
@NullMarked
package dev.oriel.examples;

import org.jspecify.annotations.NullMarked;
