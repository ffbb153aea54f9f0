package io.quorate.machine.wasm;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import java.util.function.Function;
import java.util.function.Supplier;
import run.endive.compiler.InterpreterFallback;
import run.endive.compiler.MachineFactoryCompiler;
import run.endive.runtime.Instance;
import run.endive.runtime.InterpreterMachine;
import run.endive.runtime.Machine;
import run.endive.wasm.Parser;
import run.endive.wasm.WasmModule;

/** A metered module that is ready to run. Every run gets a fresh instance. */
public final class Program {
  private static final Cache<Hash, Program> COMPILED =
      Caffeine.newBuilder()
          .maximumWeight(Limits.BLOCK_FUEL)
          .executor(Runnable::run)
          .<Hash, Program>weigher((hash, program) -> (int) program.metered.loadFuel())
          .build();

  final Metered metered;
  final WasmModule module;
  final Function<Instance, Machine> machine;

  private Program(Metered metered, Function<WasmModule, Function<Instance, Machine>> translator) {
    this.metered = metered;
    try {
      this.module = Parser.parse(metered.module().toArray());
    } catch (RuntimeException e) {
      throw Refusal.malformed("its code is not well typed");
    }
    try {
      this.machine = translator.apply(module);
    } catch (RuntimeException | VerifyError | ClassFormatError e) {
      // If even this fails, as when the jar was written over, the fault is this process's and no
      // result.
      var unused = translator.apply(WasmModule.builder().build());
      throw new Refusal("a function is too large or too tangled to compile");
    }
  }

  /**
   * Returns the compiled form of the module with this hash, which is asked for only if that is not
   * at hand.
   */
  public static Program compiled(Hash hash, Supplier<Metered> module) {
    return COMPILED.get(hash, unused -> compile(module.get()));
  }

  public static Program compile(Metered metered) {
    return DeepThread.call(
        () ->
            new Program(
                metered,
                module ->
                    MachineFactoryCompiler.builder(module)
                        .withInterpreterFallback(InterpreterFallback.FAIL)
                        .compile()));
  }

  /** The second opinion that tests hold the compiler to. */
  static Program interpret(Metered metered) {
    return new Program(metered, module -> InterpreterMachine::new);
  }

  /** Runs the module to its end, or throws a {@link Trap} or what the host threw. */
  public void run(HostFunctions host) {
    var unused =
        DeepThread.call(
            () -> {
              new Run(this, host).toEnd();
              return true;
            });
  }
}
