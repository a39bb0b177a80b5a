/**
 * Halo and ghost exchange for solvers. A {@link dev.oriel.halo.Grid} describes the cells, and a
 * {@link dev.oriel.halo.Halo} gives each rank a tile of them and keeps the cells around that tile up to date.
 * {@link dev.oriel.halo.Ghosts} does the same for unstructured meshes and sparse matrices, from lists of indices.
 */
@NullMarked
package dev.oriel.halo;

import org.jspecify.annotations.NullMarked;
