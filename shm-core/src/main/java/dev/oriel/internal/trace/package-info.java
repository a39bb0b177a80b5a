/** What a rank records when it is traced, and the interface through which a journal plugs in. */
@NullMarked
package dev.oriel.internal.trace;

import org.jspecify.annotations.NullMarked;
