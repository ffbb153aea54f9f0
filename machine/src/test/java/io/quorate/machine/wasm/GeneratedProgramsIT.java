package io.quorate.machine.wasm;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import run.endive.runtime.HostFunction;
import run.endive.runtime.ImportValues;
import run.endive.runtime.Instance;
import run.endive.wasm.Parser;
import run.endive.wasm.WasmEngineException;

/** {@code -Dprograms=N} makes more of them. */
class GeneratedProgramsIT {
  private static final int PROGRAMS = Integer.getInteger("programs", 120);

  @Test
  void theCompilerAndTheInterpreterAgreeOnResultAndFuel() {
    Set<String> endings = new HashSet<>();
    for (int seed = 0; seed < PROGRAMS; seed++) {
      Metered metered = Metered.of(new Generator(seed, true).module(20), Sandbox.FIRST_RULES);
      long fuel = seed % 10 == 0 ? 1_000 : 1_000_000;
      TestHost.Ending expected = TestHost.run(Program.interpret(metered), fuel);
      assertThat(TestHost.run(Program.compile(metered), fuel))
          .as("seed %d", seed)
          .isEqualTo(expected);
      endings.add(expected.what());
    }
    assertThat(endings).contains("SPENT", "MEMORY", "ARITHMETIC").hasSizeGreaterThan(PROGRAMS / 3);
  }

  @Test
  void theJitChangesNothing() {
    for (int seed = 0; seed < PROGRAMS / 15; seed++) {
      Metered metered = Metered.of(new Generator(seed, true).module(300), Sandbox.FIRST_RULES);
      TestHost.Ending expected = TestHost.run(Program.interpret(metered), 2_000_000);
      Program compiled = Program.compile(metered);
      for (int run = 0; run < 200; run++) {
        assertThat(TestHost.run(compiled, 2_000_000))
            .as("seed %d, run %d", seed, run)
            .isEqualTo(expected);
      }
    }
  }

  /**
   * Pins the prices too, and so holds every JDK and processor that runs the tests to the same
   * rules.
   */
  @Test
  void resultsAndFuelAreThoseOnRecord() {
    String endings =
        IntStream.range(0, 40)
            .mapToObj(
                seed ->
                    TestHost.run(
                        Program.compile(
                            Metered.of(new Generator(seed, true).module(20), Sandbox.FIRST_RULES)),
                        1_000_000))
            .map(ending -> ending.what() + " " + ending.fuel())
            .collect(joining("\n"));
    assertThat(Hash.of(Bytes.utf8(endings)))
        .hasToString("e6a2c44baf1c05c06203f3232c54ad711555a67d32ecac347acd8c7e77b774d6");
  }

  @Test
  void aJobsWiderGaugeCountsTheSame() {
    for (int seed = 0; seed < PROGRAMS / 3; seed++) {
      Bytes module = new Generator(seed, true).module(20);
      long fuel = seed % 10 == 0 ? 1_000 : 1_000_000;
      TestHost.Ending inTransaction =
          TestHost.run(Program.compile(Metered.of(module, Sandbox.TRANSACTION)), fuel);
      if (!inTransaction.what().startsWith("TOO_")) {
        assertThat(TestHost.run(Program.compile(Metered.of(module, Sandbox.JOB)), fuel))
            .as("seed %d", seed)
            .isEqualTo(inTransaction);
      }
    }
  }

  @Test
  void meteringKeepsAProgramsMeaning() {
    for (int seed = 0; seed < PROGRAMS / 2; seed++) {
      Bytes module = new Generator(seed, false).module(5);
      assertThat(
              TestHost.run(Program.compile(Metered.of(module, Sandbox.FIRST_RULES)), 10_000_000)
                  .what())
          .as("seed %d", seed)
          .isEqualTo(unmetered(module));
    }
  }

  @Test
  void aDamagedModuleIsRefusedOrRunsAlikeBothWays() {
    Random random = new Random(1);
    int accepted = 0;
    for (int turn = 0; turn < 10 * PROGRAMS; turn++) {
      byte[] bytes = new Generator(turn % 20, true).module(2).toArray();
      bytes[random.nextInt(bytes.length)] += (byte) (1 << random.nextInt(8));
      Metered metered;
      Program compiled;
      try {
        metered = Metered.of(Bytes.of(bytes), Sandbox.FIRST_RULES);
        compiled = Program.compile(metered);
      } catch (Refusal refusal) {
        continue;
      }
      accepted++;
      assertThat(TestHost.run(compiled, 50_000))
          .as("turn %d", turn)
          .isEqualTo(TestHost.run(Program.interpret(metered), 50_000));
    }
    assertThat(accepted).isBetween(PROGRAMS, 8 * PROGRAMS);
  }

  private static String unmetered(Bytes module) {
    ImportValues.Builder imports = ImportValues.builder();
    for (HostCall call : HostCall.values()) {
      imports.addFunction(
          new HostFunction(
              call.module(),
              call.field(),
              call.signature().toEndive(),
              (self, arguments) -> new long[0]));
    }
    Instance instance =
        Instance.builder(Parser.parse(module.toArray())).withImportValues(imports.build()).build();
    try {
      instance.export("run").apply();
      return Bytes.of(instance.memory().readBytes(0, 512)).hex();
    } catch (WasmEngineException e) {
      return ((Trap) Trap.of(e)).kind.name();
    }
  }
}
