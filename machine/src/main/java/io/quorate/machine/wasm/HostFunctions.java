package io.quorate.machine.wasm;

/**
 * The world outside a running module. What it throws ends the run, and reaches the caller as it is.
 */
public interface HostFunctions {
  long fuelLeft();

  /** Throws if that is more than is left. */
  void charge(long fuel);

  /** Returns the call's result, if it has one. */
  long answer(HostImport call, long[] arguments, Guest memory);
}
