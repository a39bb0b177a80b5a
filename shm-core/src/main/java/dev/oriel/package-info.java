/**
 * MPI's one-sided communication for JVM processes on one Linux host. The processes, called ranks, form a
 * {@link dev.oriel.Communicator} and read and write each other's memory through a {@link dev.oriel.Window}.
 *
 * <h2 id="conventions">Conventions</h2>
 *
 * A method needs no matching call on another rank and does not block, unless it or its class says otherwise. A
 * <i>collective</i> method must be called by all ranks. A call that fails throws an {@link dev.oriel.RmaException}; "of
 * class {@code ARG}" means that its {@link dev.oriel.ErrorClass} is {@code ARG}. No argument may be null unless it is
 * marked {@code @Nullable}. The same conventions hold in Oriel's other packages.
 *
 * <h2 id="ordering">Memory consistency</h2>
 *
 * Puts, gets and direct loads and stores are plain accesses: neither ordered nor atomic. If two of them touch the same
 * byte, at least one of them writes, and nothing orders them, then the data is undefined, but nothing else is harmed.
 * The following calls extend Java's <i>happens-before</i> relation across processes, for all shared memory:
 *
 * <ul>
 *   <li>What any rank does before a {@code fence}, a {@code barrier} or another collective call happens-before what
 *       every rank does after that call.
 *   <li>What a target does before {@code post} happens-before what an origin does after the matching {@code start}.
 *       What the origin does before {@code complete} happens-before what the target does after {@code await}, or after
 *       a {@code test} that returns true.
 *   <li>What a holder does before it unlocks happens-before what follows the next grant of a conflicting lock.
 *   <li>Fetch-and-op, compare-and-swap and signal calls act as volatile accesses. What precedes a signal happens-before
 *       what follows a wait that sees it.
 *   <li>What precedes {@code putLongRelease} happens-before what follows a {@code getLongAcquire} that reads it.
 *   <li>After {@code flush}, the operations that preceded it are visible to every rank. {@code sync} does the same for
 *       direct stores, and is a full fence.
 * </ul>
 *
 * <p>All accumulates, fetch-and-ops and compare-and-swaps through one window are atomic against each other, element by
 * element, and those of one thread apply in program order. An atomic update that you make on window memory with a
 * {@link java.lang.invoke.VarHandle} is atomic against the calls that update a single aligned element, but not against
 * accumulates of several elements.
 *
 * <p>In the {@linkplain dev.oriel.MemoryModel#SEPARATE separate model} these guarantees hold for the public copy. The
 * owner's buffer is brought up to date only by the owner's own synchronisation calls.
 *
 * <h2 id="waiting">Waiting</h2>
 *
 * Every call that blocks waits as its rank's {@link dev.oriel.WaitPolicy} says. Unless its description says otherwise,
 * it ends early with
 *
 * <ul>
 *   <li>a {@link dev.oriel.RankFailedException} if a rank that it depends on has died or left;
 *   <li>{@link dev.oriel.ErrorClass#INTERRUPTED} if the thread is interrupted. The interrupt status stays set. The
 *       other ranks have already counted an interrupted collective call, so repeat the same call to finish it;
 *   <li>{@link dev.oriel.ErrorClass#WIN} or {@link dev.oriel.ErrorClass#COMM} if another thread closes the window or
 *       the communicator.
 * </ul>
 *
 * <h2 id="threads">Threads</h2>
 *
 * Epochs and their locks belong to the process, not to a thread. Any number of threads, platform or virtual, may issue
 * operations and flushes within an epoch, and may lock different targets at the same time. Threads must not make the
 * other calls that open and close a window's epochs concurrently, nor collective calls on the same communicator.
 */
@NullMarked
package dev.oriel;

import org.jspecify.annotations.NullMarked;
