/**
 * Messages and shared data structures for the ranks (processes) of a job. Use a {@link dev.oriel.ipc.Channel} for
 * messages between fixed ranks, and a {@link dev.oriel.ipc.Server} for clients that come and go.
 * {@link dev.oriel.ipc.SharedMap} is a hash table that all ranks share. {@link dev.oriel.ipc.Counter} and
 * {@link dev.oriel.ipc.Snapshot} are for monitoring.
 *
 * <p>Whatever a thread did before it sent or committed a message, including stores to any window, <i>happens-before</i>
 * the handler of that message.
 *
 * <p>Where a call throws an {@link dev.oriel.RmaException} "of class {@code X}", {@code X} is its
 * {@link dev.oriel.ErrorClass}. Errors of a call that takes a communicator, or of an object that was opened with one,
 * go to that communicator's {@link dev.oriel.ErrorHandler} before they are thrown.
 */
@NullMarked
package dev.oriel.ipc;

import org.jspecify.annotations.NullMarked;
