package io.quorate.machine.wasm;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.protocol.Limits;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The optimising compiler of some JDKs merges two comparisons of one int, and then takes the wrong
 * branch for a value that it has not met before (JDK-8376400). On JDK 17, several of these programs
 * give a wrong result with Endive's own comparisons.
 */
class JitFaultIT {
  private static final String BUSY =
      " loop > local.get 1 i32.const 1 i32.add local.tee 1 i32.const 10 i32.ne br_if 0 end"
          + " i32.const 3";

  /** Sorts the host's number, and then 12 until the code is hot. */
  private static final String RUN =
      "i32.const 0 call $arg_count call f1 i32.store8 0 0 loop > i32.const 1 i32.const 12 call f1"
          + " i32.store8 0 0 local.get 0 i32.const 1 i32.add local.tee 0 i32.const 5000 i32.ne"
          + " br_if 0 end i32.const 0 i32.const 1 call $result";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "i32.lt_u",
        "i32.le_u",
        "i32.gt_u i32.eqz",
        "i32.ge_u i32.eqz",
        "i32.lt_s",
        "i32.le_s"
      })
  void hotCodeTakesTheBranchThatColdCodeDoes(String below) {
    String high = "local.get 0 i32.const 16 " + below + " i32.eqz if > i32.const 1 return end ";
    String low = "local.get 0 i32.const 8 " + below + " if > i32.const 2 return end ";
    for (String sort : List.of(high + low, low + high)) {
      for (int unmet : List.of(0, 20)) {
        Program program =
            Program.compile(
                Metered.of(
                    TestModule.running(RUN).function("i>i", "i", sort + BUSY).bytes(),
                    Sandbox.FIRST_RULES));
        assertThat(
                Stream.generate(() -> TestHost.run(program, Limits.TRANSACTION_FUEL, 12).what())
                    .limit(300))
            .containsOnly("03");
        assertThat(TestHost.run(program, Limits.TRANSACTION_FUEL, unmet).what())
            .as("%d in %s", unmet, sort)
            .isEqualTo(unmet == 0 ? "02" : "01");
      }
    }
  }
}
