package io.quorate.cli.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.quorate.protocol.InputException;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
  @ParameterizedTest
  @CsvSource({"500ms,PT0.5S", "5,PT5S", "1.5 s,PT1.5S", "2m,PT2M", "14d,PT336H"})
  void reads(String text, Duration span) {
    assertThat(Durations.parse(text)).isEqualTo(span);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "0s", "-1s", "1,5s", "5 weeks", "999999999d"})
  void refuses(String text) {
    assertThatExceptionOfType(InputException.class)
        .isThrownBy(() -> Durations.parse(text))
        .withMessageContaining("as in 500ms");
  }
}
