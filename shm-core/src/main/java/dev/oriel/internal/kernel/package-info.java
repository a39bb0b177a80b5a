/**
 * Moves and combines data between a window and a user's buffer.
 *
 * <p>The window's side is a raw address whose range the caller has checked. The user's side is a segment, and is only
 * accessed through that segment, so closing it at the wrong time throws and cannot crash. Every entry point checks all
 * of its arguments before its first store, and allocates nothing once it is warm.
 */
@NullMarked
package dev.oriel.internal.kernel;

import org.jspecify.annotations.NullMarked;
