package io.quorate.machine.wasm;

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
  private final int frameBits;
  private final HostFunctions host;
  private final FlatMemory memory;
  private final Guest guest;
  private final Instance instance;
  private long lent;

  Run(Program program, HostFunctions host) {
    this.metered = program.metered;
    this.frameBits = metered.sandbox().frameBits();
    this.host = host;
    this.memory =
        new FlatMemory(
            program.module.memorySection().orElseThrow().getMemory(0).limits(),
            metered.gauge() + 2);
    this.guest = new Guest(memory, host);
    ImportValues.Builder imports = ImportValues.builder();
    for (HostImport call : metered.imports()) {
      imports.addFunction(
          new HostFunction(
              call.module(),
              call.field(),
              call.signature().gauged().toEndive(),
              (self, arguments) -> answer(call, arguments)));
    }
    this.instance =
        Instance.builder(program.module)
            .withImportValues(imports.build())
            .withMemoryFactory(limits -> memory)
            .withGlobalFactory(
                (value, high, type, mutability) -> memory.nextGlobal(value, type, mutability))
            .withMachineFactory(program.machine)
            .build();
  }

  void toEnd() {
    lend(metered.sandbox().depth());
    try {
      metered.entries().forEach(entry -> instance.getMachine().call(entry, new long[] {gauge()}));
    } catch (WasmEngineException e) {
      settle(gauge());
      throw frames(gauge()) < 0
          ? new Trap(Trap.Kind.TOO_DEEP)
          : memory.globals[metered.gauge() + 1] != 0
              ? new Trap(Trap.Kind.TOO_MUCH_MEMORY)
              : Trap.of(e);
    }
    settle(gauge());
  }

  private long[] answer(HostImport call, long[] arguments) {
    long gauge = arguments[arguments.length - 1];
    settle(gauge);
    host.charge(call instanceof MathCall ? Prices.MATH_CALL : Prices.HOST_CALL);
    long result =
        call instanceof MathCall math ? math.apply(arguments) : host.answer(call, arguments, guest);
    lend(frames(gauge));
    return call.signature().results().isEmpty() ? new long[0] : new long[] {result};
  }

  private long gauge() {
    return memory.globals[metered.gauge()];
  }

  private long frames(long gauge) {
    return gauge << (Long.SIZE - frameBits) >> (Long.SIZE - frameBits);
  }

  private void lend(long frames) {
    lent = Math.min(host.fuelLeft(), metered.sandbox().mostFuel()) * Prices.TICKS_PER_FUEL;
    memory.globals[metered.gauge()] = (lent << frameBits) + frames;
  }

  /** Rounds up, so a gauge below zero is more than the host has left. */
  private void settle(long gauge) {
    host.charge(-Math.floorDiv((gauge >> frameBits) - lent, Prices.TICKS_PER_FUEL));
  }
}
