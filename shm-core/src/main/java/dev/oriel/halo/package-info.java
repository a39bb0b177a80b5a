/**
 * Halo exchange for stencil codes. A {@link dev.oriel.halo.Grid} describes the cells, and a {@link dev.oriel.halo.Halo}
 * gives each rank a tile of them and keeps the cells round that tile up to date.
 */
@NullMarked
package dev.oriel.halo;

import org.jspecify.annotations.NullMarked;
