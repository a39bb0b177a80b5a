/** Lattice-Boltzmann flow round an obstacle: a stencil over many fields, and checkpoints. */
@NullMarked
package dev.oriel.examples.flow;

import org.jspecify.annotations.NullMarked;
