/**
 * Runs the product's own nodes, Judge and operations on the simulated time, network, disks and
 * engine.
 */
@NullMarked
package io.quorate.simulation.world;

import org.jspecify.annotations.NullMarked;
