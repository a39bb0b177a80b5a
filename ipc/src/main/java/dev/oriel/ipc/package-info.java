/** Message channels between the ranks of a job, and adapters between Oriel and Agrona. */
@NullMarked
package dev.oriel.ipc;

import org.jspecify.annotations.NullMarked;
