package io.quorate.protocol.tx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.quorate.protocol.InputException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TxnLanguageTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      value = {
        "a=b=c -> a=\"b=c\"",
        "a==1 -> a=\"1\"",
        "a!=1 -> a!=\"1\"",
        "x!==0 and b>=1 -> x!=\"0 and b>=1\"",
        "a >= -5 -> a>=-5",
        "a<1 -> a<1",
        "absent(a/b) -> a/b absent",
        "a b present -> /\"a b\" present",
        "a=x absent -> a=\"x absent\""
      })
  void readsACondition(String text, String meaning) {
    assertThat(TxnLanguage.condition(text)).hasToString(meaning);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      value = {
        "a = 1 -> unclear",
        "a=>5 -> unclear",
        "a=\"8\" -> unclear",
        "a=8 && c=1 -> unclear",
        "a>1.5 -> compares integers",
        "a -> A condition is"
      })
  void refuses(String text, String cause) {
    assertThatExceptionOfType(InputException.class)
        .isThrownBy(() -> TxnLanguage.condition(text))
        .withMessageContaining(cause);
  }

  @Test
  void aStepMayDelete() {
    assertThat(
            Stream.of("del -r a/b", "del a", "del x=1", "/del x=1")
                .map(TxnLanguage::step)
                .map(Object::toString))
        .containsExactly("del -r a/b", "del a", "del /\"x=1\"", "/\"del x\"=\"1\"");
  }
}
