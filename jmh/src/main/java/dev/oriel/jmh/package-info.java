/** JMH benchmarks that span several processes. Start at {@link dev.oriel.jmh.BenchmarkJob}. */
@NullMarked
package dev.oriel.jmh;

import org.jspecify.annotations.NullMarked;
