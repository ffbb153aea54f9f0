/**
 * A stand-in for CometBFT. It orders transactions, signs real headers, drives real applications and
 * serves the engine's RPC. It keeps the engine's guarantees, and does not run its protocol.
 */
@NullMarked
package io.quorate.simulation.engine;

import org.jspecify.annotations.NullMarked;
