/**
 * Benchmarks that span several processes. Start at {@link dev.oriel.jmh.BenchmarkJob} for JMH, and at {@link
 * dev.oriel.jmh.Latency} for messages at a fixed rate.
 */
@NullMarked
package dev.oriel.jmh;

import org.jspecify.annotations.NullMarked;
