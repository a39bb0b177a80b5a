/**
 * jcstress cases. The two actors of a case are threads of one JVM that hold the two ranks of a job. Each case runs in a
 * JVM of its own, so its job and window are static, and each trial takes fresh words of that window.
 */
@NullMarked
package dev.oriel.stress;

import org.jspecify.annotations.NullMarked;
