package io.quorate.machine.wasm;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import java.util.function.Function;
import java.util.function.Supplier;
import run.endive.runtime.Instance;
import run.endive.runtime.InterpreterMachine;
import run.endive.runtime.Machine;
import run.endive.wasm.WasmModule;

/** A metered module that is ready to run. Every run gets a fresh instance. */
public final class Program {
  /** The least module: one function, named run, that does nothing. */
  private static final Bytes TRIVIAL =
      Bytes.fromHex("0061736d01000000010401600000030201000707010372756e00000a040102000b");

  final Metered metered;
  final WasmModule module;
  final Function<Instance, Machine> machine;

  private Program(Metered metered, WasmModule module, Function<Instance, Machine> machine) {
    this.metered = metered;
    this.module = module;
    this.machine = machine;
  }

  public static Program compile(Metered metered) {
    return compile(metered, CodeCache.NONE);
  }

  /**
   * Throws a {@link Refusal} only for what this process has just compiled. If code from the cache
   * fails, that is no fault of the module's.
   */
  public static Program compile(Metered metered, CodeCache cache) {
    Hash key = Hash.of(metered.module());
    return DeepThread.call(
        () ->
            cache
                .find(key)
                .map(kept -> load(metered, kept))
                .orElseGet(
                    () -> {
                      Compiled compiled = orRefused(metered, () -> Compiled.of(metered));
                      Program program = orRefused(metered, () -> load(metered, compiled));
                      cache.keep(key, compiled);
                      return program;
                    }));
  }

  private static <T> T orRefused(Metered metered, Supplier<T> step) {
    try {
      return step.get();
    } catch (Refusal refusal) {
      throw refusal;
    } catch (RuntimeException | VerifyError | ClassFormatError e) {
      // If even this fails, as when the jar was written over, the fault is this process's and no
      // result.
      Metered trivial = Metered.of(TRIVIAL, metered.sandbox());
      var unused = load(trivial, Compiled.of(trivial));
      throw Refusal.tooLarge();
    }
  }

  /** The second opinion that tests hold the compiler to. */
  static Program interpret(Metered metered) {
    return new Program(metered, Compiled.parse(metered.module()), InterpreterMachine::new);
  }

  private static Program load(Metered metered, Compiled compiled) {
    return new Program(metered, Compiled.parse(compiled.rest()), Linker.load(compiled.classes()));
  }

  public Sandbox sandbox() {
    return metered.sandbox();
  }

  public long startFuel() {
    return metered.startFuel();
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
