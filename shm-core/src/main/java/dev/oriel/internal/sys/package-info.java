/** System calls and raw memory: everything that needs native access. */
@NullMarked
package dev.oriel.internal.sys;

import org.jspecify.annotations.NullMarked;
