/** Clients that use the library at random, and the checks on all that they are told. */
@NullMarked
package io.quorate.simulation.workload;

import org.jspecify.annotations.NullMarked;
