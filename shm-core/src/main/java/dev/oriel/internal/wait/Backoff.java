package dev.oriel.internal.wait;

import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What a waiter does before it sleeps.
 *
 * @param spins busy pauses while every rank has a CPU
 * @param crowdedSpins busy pauses while ranks outnumber CPUs, and the rank that is awaited may need this one
 * @param yields times that it then offers its CPU
 * @param idler a user's pause, which replaces all the rest
 */
public record Backoff(
        long spins,
        long crowdedSpins,
        long yields,
        @Nullable LongConsumer idler) {}
