package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class VectorsTest {
  private static final User OUTSIDER = new User("vectors");

  static List<Vector> vectors() {
    return Vector.read(Vector.FOLDER);
  }

  @ParameterizedTest
  @MethodSource("vectors")
  void eachHasItsVerdictAndItsRule(Vector vector) {
    assertThat(
            vector
                .verify(OUTSIDER, Vector.FOLDER)
                .exits(vector.exit())
                .json()
                .path("rule")
                .textValue())
        .isEqualTo(vector.rule() == null ? null : vector.rule().name());
  }
}
