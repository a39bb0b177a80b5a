/** An order gateway with cancel-on-disconnect: sessions, and a wait set. */
@NullMarked
package dev.oriel.examples.gateway;

import org.jspecify.annotations.NullMarked;
