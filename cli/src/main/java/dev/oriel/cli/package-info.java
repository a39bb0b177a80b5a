/** The {@code oriel} command: one class for each subcommand. */
@NullMarked
package dev.oriel.cli;

import org.jspecify.annotations.NullMarked;
