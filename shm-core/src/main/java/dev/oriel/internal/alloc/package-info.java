/**
 * Memory that other ranks can map.
 *
 * <p>A rank has one sparse file, its {@code Heap}. Each {@code Allocator} maps ranges of it as {@code Pool}s, and a
 * strategy places {@code Block}s in each pool. All bookkeeping is on the Java heap, where neither a write to a freed
 * block nor a peer can damage it.
 *
 * <p>An allocator's monitor guards its pools, blocks and strategies. It is taken before the heap's, never after.
 */
@NullMarked
package dev.oriel.internal.alloc;

import org.jspecify.annotations.NullMarked;
