package io.quorate.machine;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.quorate.machine.wasm.Metered;
import io.quorate.machine.wasm.Refusal;
import io.quorate.machine.wasm.Sandbox;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Fuel;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.Statement;
import java.util.List;

/**
 * A client's guess at the fuel that user functions add to a command, from what the same ones last
 * used.
 */
public final class FunctionFuelEstimator {
  private static final long FIRST_GUESS = 2_000_000;

  private final Cache<List<String>, Long> used =
      Caffeine.newBuilder().maximumSize(1_000).executor(Runnable::run).build();

  /**
   * Returns what to add to {@link Fuel#estimate}. Once the functions' use is known, it takes the
   * place of what that allows for a step.
   */
  public long of(Command command) {
    List<String> names = FunctionCalls.in(command);
    Long last = names.isEmpty() ? null : used.getIfPresent(names);
    return (last == null
            ? FIRST_GUESS * names.size()
            : Math.max(0, last + last / 4 - Fuel.USUAL_STEP))
        + command
            .statements()
            .mapToLong(
                step -> step instanceof Statement.Deploy deploy ? deploying(deploy.module()) : 0)
            .sum();
  }

  /** Takes the outcome of a command that had all the fuel that it needed. */
  public void learn(Command command, Outcome outcome) {
    if (outcome.failure() == null && outcome.fuel() > 0) {
      used.put(FunctionCalls.in(command), outcome.fuel());
    }
  }

  private static long deploying(Bytes module) {
    long fuel = (long) (Modules.CHECKED_BYTE + Fuel.STORED_BYTE) * module.size();
    try {
      return fuel + Modules.compiling(Metered.of(module, Sandbox.TRANSACTION));
    } catch (Refusal forTheChainToProve) {
      return fuel + (long) Modules.JOB_CHECKED_BYTE * module.size();
    }
  }
}
