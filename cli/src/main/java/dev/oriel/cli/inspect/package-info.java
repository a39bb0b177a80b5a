/** Reads what a job's files say of it. Everything is mapped read-only and no lock is taken, so no job is disturbed. */
@NullMarked
package dev.oriel.cli.inspect;

import org.jspecify.annotations.NullMarked;
