/** The inside of {@link dev.oriel.ipc.SharedMap}. Start at {@link dev.oriel.ipc.map.MapLayout}. */
@NullMarked
package dev.oriel.ipc.map;

import org.jspecify.annotations.NullMarked;
