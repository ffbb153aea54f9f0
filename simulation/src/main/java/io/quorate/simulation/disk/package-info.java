/** A database in memory that can lose what was not synced. */
@NullMarked
package io.quorate.simulation.disk;

import org.jspecify.annotations.NullMarked;
