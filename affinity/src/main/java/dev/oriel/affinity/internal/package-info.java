/** Reading sysfs, planning, and the binder that the launcher finds. */
@NullMarked
package dev.oriel.affinity.internal;

import org.jspecify.annotations.NullMarked;
