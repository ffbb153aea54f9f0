package io.quorate.bench;

import io.quorate.machine.wasm.Guest;
import io.quorate.machine.wasm.HostCall;
import io.quorate.machine.wasm.HostFunctions;
import io.quorate.machine.wasm.HostImport;
import io.quorate.machine.wasm.Metered;
import io.quorate.machine.wasm.Program;
import io.quorate.machine.wasm.Sandbox;
import io.quorate.machine.wasm.TestModule;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.proxy.files.Disk;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.LongStream;
import run.endive.compiler.MachineFactoryCompiler;
import run.endive.runtime.ByteArrayMemory;
import run.endive.runtime.HostFunction;
import run.endive.runtime.ImportValues;
import run.endive.runtime.Instance;
import run.endive.wasm.Parser;
import run.endive.wasm.WasmModule;

/**
 * Times modules as a node runs them, in turns with the same modules compiled by Endive as they are.
 */
public final class Metering implements HostFunctions {
  private static final int ROUNDS = 60;
  private static final Bytes ARGUMENT = Bytes.utf8("2000000");

  private long used;

  private Metering() {}

  public static void main(String[] arguments) {
    compare(
        "primes.wasm",
        Bytes.of(
            Disk.read(Path.of("examples/functions/primes/primes.wasm"), Limits.FUNCTION_BYTES)));
    compare(
        "recursion",
        TestModule.running("i32.const 0 i32.const 30 call f1 i32.store 0 0")
            .function(
                "i>i",
                "",
                "local.get 0 i32.const 2 i32.lt_s if >i local.get 0 else local.get 0 i32.const 1"
                    + " i32.sub call f1 local.get 0 i32.const 2 i32.sub call f1 i32.add end")
            .bytes());
    compare(
        "a tight loop",
        counting(
            "local.get 2 i64.const 13 i64.shl local.get 2 i64.xor i64.const 7 i64.add local.set"
                + " 2"));
    compare(
        "floats in memory",
        counting(
            "i32.const 8 i32.const 8 f64.load 0 0 local.get 0 f64.convert_i32_s f64.sqrt f64.add"
                + " f64.store 0 0"));
  }

  private static Bytes counting(String body) {
    return TestModule.running(
            "loop > "
                + body
                + " local.get 0 i32.const 1 i32.add local.tee 0 i32.const 1000000 i32.ne br_if 0"
                + " end i32.const 0 local.get 2 i64.store 0 0")
        .bytes();
  }

  private static void compare(String name, Bytes module) {
    Program metered = Program.compile(Metered.of(module, Sandbox.FIRST_RULES));
    Runnable plain = unmetered(module);
    long[] with = new long[ROUNDS];
    long[] without = new long[ROUNDS];
    Metering host = new Metering();
    for (int round = -ROUNDS; round < ROUNDS; round++) {
      host.used = 0;
      with[Math.max(0, round)] = time(() -> metered.run(host));
      without[Math.max(0, round)] = time(plain);
    }
    System.out.printf(
        Locale.ROOT,
        "%-18s %,11d fuel  metered %6.2f ms  unmetered %6.2f ms  ratio %.2f%n",
        name,
        host.used,
        median(with) / 1e6,
        median(without) / 1e6,
        median(with) / median(without));
  }

  private static Runnable unmetered(Bytes bytes) {
    WasmModule module = Parser.parse(bytes.toArray());
    var machine = MachineFactoryCompiler.compile(module);
    ImportValues.Builder imports = ImportValues.builder();
    for (HostCall call : HostCall.values()) {
      imports.addFunction(
          new HostFunction(
              call.module(),
              call.field(),
              call.signature().toEndive(),
              (self, given) -> {
                if (call == HostCall.ARG) {
                  self.memory().write((int) given[1], ARGUMENT.toArray());
                }
                return new long[] {call == HostCall.ARG ? ARGUMENT.size() : 1};
              }));
    }
    return () ->
        Instance.builder(module)
            .withImportValues(imports.build())
            .withMemoryFactory(ByteArrayMemory::new)
            .withMachineFactory(machine)
            .build()
            .export("run")
            .apply();
  }

  private static long time(Runnable work) {
    long began = System.nanoTime();
    work.run();
    return System.nanoTime() - began;
  }

  private static double median(long[] times) {
    return (double) LongStream.of(times).sorted().toArray()[times.length / 2];
  }

  @Override
  public long fuelLeft() {
    return Limits.TRANSACTION_FUEL - used;
  }

  @Override
  public void charge(long fuel) {
    used += fuel;
    if (fuelLeft() < 0) {
      throw new IllegalStateException("The benchmark ran out of fuel.");
    }
  }

  @Override
  public long answer(HostImport call, long[] given, Guest memory) {
    return call == HostCall.ARG ? memory.write(ARGUMENT, given[1], given[2]) : 1;
  }
}
