/** Virtual time, and processes whose threads take turns on it. */
@NullMarked
package io.quorate.simulation.runtime;

import org.jspecify.annotations.NullMarked;
