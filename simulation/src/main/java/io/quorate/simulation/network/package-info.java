/** A network that can lose, delay, repeat and cut off messages. */
@NullMarked
package io.quorate.simulation.network;

import org.jspecify.annotations.NullMarked;
