package io.quorate.simulation.runtime;

/**
 * Unwinds a thread whose process has been killed. It is an error, so that the product's handlers
 * let it pass.
 */
public final class Crash extends Error {
  Crash(String process) {
    super(process + " was killed.", null, false, false);
  }
}
