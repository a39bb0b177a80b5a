/**
 * MPI's one-sided communication for JVM processes on one Linux host. The processes, called ranks, form a {@link
 * dev.oriel.Communicator} and read and write each other's memory through a {@link dev.oriel.Window}.
 *
 * <h2 id="conventions">Conventions</h2>
 *
 * A method is local and does not block, unless it or its class says that it is collective or blocks. A refusal is an
 * {@link dev.oriel.RmaException}, whose <i>class</i> is its {@link dev.oriel.ErrorClass}. No argument may be null
 * unless it is marked {@code @Nullable}. The same holds in Oriel's other packages.
 *
 * <h2 id="ordering">Memory consistency</h2>
 *
 * Puts, gets and direct loads and stores are plain accesses: neither ordered nor atomic. Where two of them touch the
 * same byte, one writes and nothing orders them, the data is undefined, but nothing else is harmed. These calls extend
 * Java's <i>happens-before</i> relation across processes, for all shared memory:
 *
 * <ul>
 *   <li>What any rank does before a {@code fence}, a {@code barrier} or another collective call happens-before what
 *       every rank does after that call.
 *   <li>What a target does before {@code post} happens-before what an origin does after the matching {@code start}.
 *       What the origin does before {@code complete} happens-before what the target does after {@code await}, or after
 *       a {@code test} that returns true.
 *   <li>What a holder does before it unlocks happens-before what follows the next grant of a conflicting lock.
 *   <li>Fetch-and-op, compare-and-swap and signal calls act as volatile accesses. What precedes a signal
 *       happens-before what follows a wait that sees it.
 *   <li>What precedes {@code putLongRelease} happens-before what follows a {@code getLongAcquire} that reads it.
 *   <li>After {@code flush}, the operations that preceded it are visible to every rank. {@code sync} does the same for
 *       direct stores, and is a full fence.
 * </ul>
 *
 * <p>All accumulates, fetch-and-ops and compare-and-swaps through one window are atomic against each other, element by
 * element, and those of one thread apply in program order. A {@link java.lang.invoke.VarHandle} of your own on window
 * memory is atomic against the calls on one aligned element, but not against bulk accumulates.
 *
 * <p>In the {@linkplain dev.oriel.MemoryModel#SEPARATE separate model} the guarantees hold for the public copy; the
 * owner's buffer follows it at the owner's own synchronisation calls.
 *
 * <h2 id="waiting">Waiting</h2>
 *
 * Every call that blocks waits as the job's {@link dev.oriel.WaitPolicy} says, and ends early with
 *
 * <ul>
 *   <li>a {@link dev.oriel.RankFailedException} if a rank that it depends on has died or left;
 *   <li>{@link dev.oriel.ErrorClass#INTERRUPTED} if the thread is interrupted. The interrupt status stays set. An
 *       interrupted collective call has been counted: repeat the same call to finish it;
 *   <li>{@link dev.oriel.ErrorClass#WIN} or {@link dev.oriel.ErrorClass#COMM} if another thread closes the window or
 *       the communicator.
 * </ul>
 *
 * <h2 id="threads">Threads</h2>
 *
 * Epochs and their locks belong to the process. Any number of threads, platform or virtual, may issue operations and
 * flushes within one, and may lock different targets at the same time. The program must order the other calls that
 * open and close a window's epochs, and the collective calls on one communicator.
 */
@NullMarked
package dev.oriel;

import org.jspecify.annotations.NullMarked;
