/**
 * Puts threads and memory on the hardware: {@link dev.oriel.affinity.Topology} says what there is, {@link
 * dev.oriel.affinity.Pinning} places threads and {@link dev.oriel.affinity.PagePlacement} places pages. Nothing here is
 * collective or waits for another rank. With this module present, the launcher can also bind ranks.
 */
@NullMarked
package dev.oriel.affinity;

import org.jspecify.annotations.NullMarked;
