/**
 * Messages between the ranks of a job, and adapters between Oriel and Agrona. Start at {@link dev.oriel.ipc.Server} for
 * clients that come and go, and at {@link dev.oriel.ipc.Channel} for fixed ranks. {@link dev.oriel.ipc.SharedMap} is a
 * hash table for all ranks.
 *
 * <p>Whatever a thread did before it sent or committed a message, stores to any window included, <i>happens before</i>
 * the handler of that message runs.
 */
@NullMarked
package dev.oriel.ipc;

import org.jspecify.annotations.NullMarked;
