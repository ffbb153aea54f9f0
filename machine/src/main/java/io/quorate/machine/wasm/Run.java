package io.quorate.machine.wasm;

import io.quorate.protocol.Limits;
import run.endive.runtime.ByteArrayMemory;
import run.endive.runtime.GlobalInstance;
import run.endive.runtime.HostFunction;
import run.endive.runtime.ImportValues;
import run.endive.runtime.Instance;
import run.endive.wasm.WasmEngineException;

/**
 * One instance of a program. Its ticks are turned into the host's fuel whenever control passes
 * between the two.
 */
final class Run {
  private final Metered metered;
  private final HostFunctions host;
  private final Instance instance;
  private final GlobalInstance gauge;
  private final Guest memory;
  private long lent;

  Run(Program program, HostFunctions host) {
    this.metered = program.metered;
    this.host = host;
    ImportValues.Builder imports = ImportValues.builder();
    for (HostCall call : metered.imports()) {
      imports.addFunction(
          new HostFunction(
              call.module(),
              call.field(),
              call.signature.gauged().toEndive(),
              (self, arguments) -> answer(call, arguments)));
    }
    this.instance =
        Instance.builder(program.module)
            .withImportValues(imports.build())
            .withMemoryFactory(ByteArrayMemory::new)
            .withMachineFactory(program.machine)
            .build();
    this.gauge = instance.global(metered.gauge());
    this.memory = new Guest(instance.memory(), host);
  }

  void toEnd() {
    gauge.setValue(Gauge.START);
    lend();
    try {
      metered
          .entries()
          .forEach(entry -> instance.getMachine().call(entry, new long[] {gauge.getValue()}));
    } catch (WasmEngineException e) {
      settle();
      throw Gauge.isTooDeep(gauge.getValue())
          ? new Trap(Trap.Kind.TOO_DEEP)
          : instance.global(metered.gauge() + 1).getValue() != 0
              ? new Trap(Trap.Kind.TOO_MUCH_MEMORY)
              : Trap.of(e);
    }
    settle();
  }

  private long[] answer(HostCall call, long[] arguments) {
    gauge.setValue(arguments[arguments.length - 1]);
    settle();
    host.charge(Prices.HOST_CALL);
    long result = host.answer(call, arguments, memory);
    lend();
    return call.signature.results().isEmpty() ? new long[0] : new long[] {result};
  }

  private void lend() {
    lent = Math.min(host.fuelLeft(), Limits.TRANSACTION_FUEL) * Prices.TICKS_PER_FUEL;
    gauge.setValue(Gauge.withTicks(gauge.getValue(), lent));
  }

  /** Rounds up, so a gauge below zero is more than the host has left. */
  private void settle() {
    host.charge(-Math.floorDiv(Gauge.ticks(gauge.getValue()) - lent, Prices.TICKS_PER_FUEL));
  }
}
