package io.quorate.machine.wasm;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SandboxTest {
  private static final long FUEL = 1_000_000;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          loop > br 0 end                                             | SPENT
          loop > i32.const 0 br_table 1 0 0 end                       | SPENT
          loop > i32.const 0 i32.const 0 i32.const 65536 memory.fill 0 br 0 end | SPENT
          i32.const 0 i32.const 0 i32.const -1 memory.copy 0 0        | SPENT
          call f0                                                     | TOO_DEEP
          i32.const 0 call_indirect f0 0                              | TOO_DEEP
          loop > i32.const 1 memory.grow 0 br 0 end                   | TOO_MUCH_MEMORY
          i32.const -1 memory.grow 0 drop                             | TOO_MUCH_MEMORY
          unreachable                                                 | UNREACHABLE
          i32.const 65533 i32.load 0 0 drop                           | MEMORY
          i32.const 1 i32.load8_u 0 4294967295 drop                   | MEMORY
          i32.const -1 i32.load8_u 0 1 drop                           | MEMORY
          i32.const 65535 i32.const 2 call $result                    | MEMORY
          i32.const 0 i32.const -1 call $result                       | MEMORY
          i32.const 1 i32.const 0 i32.div_u drop                      | ARITHMETIC
          f32.const 2143289344 i32.trunc_f32_s drop                   | ARITHMETIC
          i32.const 1 call_indirect f0 0                              | INDIRECT_CALL
          i32.const 2 call_indirect f0 0                              | INDIRECT_CALL
          i32.const 0 call_indirect $time 0 drop                      | INDIRECT_CALL
          """)
  void aRunThatBreaksARuleEndsAlikeBothWays(String code, String ending) {
    Metered metered = metered(TestModule.running(code).bytes());
    TestHost.Ending compiled = TestHost.run(Program.compile(metered), FUEL);
    assertThat(compiled.what()).isEqualTo(ending);
    if (!ending.equals("TOO_DEEP")) {
      assertThat(TestHost.run(Program.interpret(metered), FUEL)).isEqualTo(compiled);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0xfd0c                        | it uses SIMD
          0xfe03                        | it uses threads
          0x12 f0                       | it uses tail calls
          0xfc0f 0                      | it uses reference types
          0x1f                          | it uses exceptions
          block 0 end                   | it uses multi-value
          0x27                          | an instruction is unknown
          i64.const 0 local.set 6       | a local that it does not have
          i64.const 0 global.set 1      | a global that it does not have
          br 1                          | a label that it does not have
          call f1                       | a function that it does not have
          drop                          | lacks its operands
          i32.const 1                   | does not end as its type says
          else                          | does not end as its type says
          end nop                       | longer than its content
          block >                       | it ends early
          i64.const 1 i32.eqz drop      | not well typed
          """)
  void codeThatIsWrongOrReachesForTheGaugeIsRefused(String code, String reason) {
    assertRefused(TestModule.running(code).bytes(), reason);
  }

  @Test
  void whatPassesALimitIsRefused() {
    assertRefused(TestModule.running("").pages(257).bytes(), "257 pages");
    assertRefused(
        TestModule.running("").pages(9).data("x".repeat(Limits.FUNCTION_BYTES)).bytes(),
        "the limit is 524,288");
    assertRefused(TestModule.running("").data("x".repeat(65_537)).bytes(), "does not fit");
    assertRefused(new TestModule().function(">", "i".repeat(1_001), "").bytes(), "locals");
    assertRefused(
        TestModule.running("block > ".repeat(1_000) + "end ".repeat(1_000)).bytes(),
        "nested blocks");
    assertRefused(TestModule.running("i32.const 0 ".repeat(1_001)).bytes(), "operands at once");
    assertRefused(
        TestModule.running("local.get 0 drop ".repeat(22_000)).bytes(), "in one function");
    assertRefused(
        TestModule.running("local.get 0 " + "i32.clz ".repeat(22_000) + "drop").bytes(),
        "too large");
    assertRefused(new TestModule().function("i>", "", "").bytes(), "take nothing");
    assertRefused(Emitter.module().bytes(), "exports no function named run");
    assertRefused(
        Emitter.module()
            .unsigned(1)
            .sized(new Emitter().unsigned(Integer.MAX_VALUE).bytes())
            .bytes(),
        "2,147,483,647 types");
    assertRefused(Emitter.module().section(5, List.of(Bytes.fromHex("030101"))).bytes(), "threads");
    assertRefused(
        Emitter.module().section(2, List.of(Bytes.fromHex("016101620000"))).bytes(),
        "it imports a.b");
    TestModule constants = TestModule.running("");
    IntStream.range(0, 3)
        .forEach(
            f ->
                constants.function(
                    ">",
                    "",
                    IntStream.range(7_000 * f, 7_000 * f + 7_000)
                        .mapToObj(i -> "i64.const " + i + " drop")
                        .collect(joining(" "))));
    assertRefused(constants.bytes(), "distinct constants");
    assertRefused(Bytes.utf8("(module)"), "does not begin");
  }

  @Test
  void theDepthLimitIsExactForTheLargestFrames() {
    String descend =
        "local.get 0 if > "
            + "local.get 1 ".repeat(990)
            + "local.get 0 i32.const 1 i32.sub call f1 br 0 end";
    IntFunction<String> nesting =
        depth ->
            TestHost.run(
                    Program.compile(
                        metered(
                            TestModule.running("i32.const " + (depth - 2) + " call f1")
                                .function("i>", "I".repeat(999), descend)
                                .bytes())),
                    FUEL)
                .what();
    assertThat(nesting.apply(Limits.FUNCTION_DEPTH)).isEmpty();
    assertThat(nesting.apply(Limits.FUNCTION_DEPTH + 1)).isEqualTo("TOO_DEEP");
  }

  @Test
  void theFuelThatARunReportsIsJustEnough() {
    Program program =
        Program.compile(
            metered(
                TestModule.running(
                        "loop > local.get 0 i32.const 1 i32.add local.tee 0 i32.const 1000 i32.ne"
                            + " br_if 0 end")
                    .bytes()));
    TestHost.Ending ample = TestHost.run(program, FUEL);
    assertThat(ample.fuel()).isGreaterThan(1_000);
    assertThat(TestHost.run(program, ample.fuel())).isEqualTo(ample);
    assertThat(TestHost.run(program, ample.fuel() - 1).what()).isEqualTo("SPENT");
  }

  @Test
  void growingPastItsOwnMaximumFailsAsTheStandardSays() {
    Bytes module =
        TestModule.running(
                "i32.const 0 i32.const 300 memory.grow 0 i32.store8 0 0 i32.const 1 i32.const -1"
                    + " memory.grow 0 i32.store8 0 0 i32.const 2 i32.const 1 memory.grow 0"
                    + " i32.store8 0 0 i32.const 0 i32.const 3 call $result")
            .mostPages(2)
            .bytes();
    assertThat(
            TestHost.run(Program.compile(metered(module)), 2L * Prices.page(Sandbox.FIRST_RULES))
                .what())
        .isEqualTo("ffff01");
  }

  @Test
  void aRunLeavesNothingForTheNext() {
    Program program =
        Program.compile(
            metered(
                TestModule.running(
                        "i32.const 0 global.get 0 i32.const 0 i32.load 0 0 i32.add i32.const 1"
                            + " memory.grow 0 i32.add global.set 0 global.get 0 i32.store 0 0"
                            + " i32.const 0 i32.const 1 call $result")
                    .bytes()));
    assertThat(TestHost.run(program, FUEL))
        .isEqualTo(TestHost.run(program, FUEL))
        .extracting(TestHost.Ending::what)
        .isEqualTo("01");
  }

  /** Constants are bits. The answers are little-endian. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          f32.const -1 f32.store 0 0                                              | 0000c07f00000000
          f64.const 0 f64.const 0 f64.div f64.store 0 0                           | 000000000000f87f
          f32.const 2141192193 i32.reinterpret_f32 i32.store 0 0                  | 0000c07f00000000
          f64.const -1 i64.reinterpret_f64 i64.store 0 0                          | 000000000000f87f
          f32.const 1065353216 f32.const -1 f32.copysign f32.store 0 0            | 0000803f00000000
          f32.const 1065353216 f32.const 1333772288 f32.copysign f32.store 0 0    | 0000803f00000000
          f32.const 1065353216 f32.const -2147483648 f32.copysign f32.store 0 0   | 000080bf00000000
          i64.const -9223372036854775807 f32.convert_i64_u f32.store 0 0          | 0000005f00000000
          i64.const -9223372036854772736 f64.convert_i64_u f64.store 0 0          | 020000000000e043
          i64.const 3 f64.convert_i64_u f64.store 0 0                             | 0000000000000840
          """)
  void floatsShowOneNanAndRoundAsTheStandardSays(String code, String bytes) {
    Bytes module =
        TestModule.running("i32.const 0 " + code + " i32.const 0 i32.const 8 call $result").bytes();
    assertThat(TestHost.run(Program.compile(metered(module)), FUEL).what()).isEqualTo(bytes);
  }

  private static void assertRefused(Bytes module, String reason) {
    assertThatThrownBy(() -> Program.compile(metered(module)))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining(reason);
  }

  private static Metered metered(Bytes module) {
    return Metered.of(module, Sandbox.FIRST_RULES);
  }
}
