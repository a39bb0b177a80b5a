/** Heat diffusion with halo exchange, on one host and across several. */
@NullMarked
package dev.oriel.examples.heat;

import org.jspecify.annotations.NullMarked;
