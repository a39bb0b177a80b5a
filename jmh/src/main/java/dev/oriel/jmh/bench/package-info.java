/** What {@code oriel bench} runs. This is not API: classes are public only where JMH or the launcher needs that. */
@NullMarked
package dev.oriel.jmh.bench;

import org.jspecify.annotations.NullMarked;
