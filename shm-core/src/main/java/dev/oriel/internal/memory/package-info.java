/** Shared files and their mappings: how space is reserved, and how memory is closed under running threads. */
@NullMarked
package dev.oriel.internal.memory;

import org.jspecify.annotations.NullMarked;
