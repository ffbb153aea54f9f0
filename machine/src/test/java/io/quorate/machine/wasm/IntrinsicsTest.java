package io.quorate.machine.wasm;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import run.endive.runtime.OpcodeImpl;

class IntrinsicsTest {
  private static final List<Long> EDGES =
      Stream.of(0L, 1L << 31, 1L << 32, 1L << 62, Long.MIN_VALUE)
          .flatMap(edge -> Stream.of(edge - 1, edge, edge + 1, -edge))
          .toList();

  @Test
  void everyComparisonAgreesWithEndives() throws ReflectiveOperationException {
    List<Method> comparisons =
        Stream.of(Intrinsics.class.getMethods())
            .filter(method -> method.getName().matches("I(32|64)_.*"))
            .toList();
    assertThat(comparisons).hasSize(16);
    for (Method ours : comparisons) {
      Method theirs = OpcodeImpl.class.getMethod(ours.getName(), ours.getParameterTypes());
      for (Long a : EDGES) {
        for (Long b : EDGES) {
          Object[] operands =
              ours.getName().startsWith("I32")
                  ? new Object[] {a.intValue(), b.intValue()}
                  : new Object[] {a, b};
          assertThat(ours.invoke(null, operands))
              .as("%s(%d, %d)", ours.getName(), a, b)
              .isEqualTo(theirs.invoke(null, operands));
        }
      }
    }
  }
}
