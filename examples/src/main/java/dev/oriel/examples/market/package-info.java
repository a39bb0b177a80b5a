/** A market-data book whose services are killed and restarted. */
@NullMarked
package dev.oriel.examples.market;

import org.jspecify.annotations.NullMarked;
