/**
 * JUnit 5 tests that span several processes. A {@link dev.oriel.junit.RankTest} runs on every rank of a job. A {@link
 * dev.oriel.junit.Sandbox} starts processes that the test controls one by one.
 *
 * <p>Those JVMs get the class path, the options and the system properties of the test's JVM, without its agents, and
 * native access is enabled in them. Modules are put on their class path. What they print goes to {@code System.out}.
 */
@NullMarked
package dev.oriel.junit;

import org.jspecify.annotations.NullMarked;
