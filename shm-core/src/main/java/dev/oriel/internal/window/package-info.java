/** Windows: their files, their parts and their epochs. */
@NullMarked
package dev.oriel.internal.window;

import org.jspecify.annotations.NullMarked;
