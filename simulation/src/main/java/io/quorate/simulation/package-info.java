/**
 * Deterministic simulation. One seed gives one run of clients, nodes, shards, monitors and a Judge
 * under faults.
 */
@NullMarked
package io.quorate.simulation;

import org.jspecify.annotations.NullMarked;
