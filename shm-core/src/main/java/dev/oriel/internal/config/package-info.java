/** Settings, and the names that users give to things. */
@NullMarked
package dev.oriel.internal.config;

import org.jspecify.annotations.NullMarked;
