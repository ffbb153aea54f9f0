package io.quorate.protocol.tx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.quorate.protocol.InputException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LanguageTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      textBlock =
          """
          a/b=10 -> a/b="10"
          /a/=10###again -> a="10"
          a= -> a=""
          a=1 ### note -> a="1"
          a=sum(b,c) ###again -> a=sum(b,c)
          a=b=c -> a="b=c"
          a=hello (world) -> a="hello (world)"
          a=f(x) y -> a="f(x) y"
          a=sum( a/b , "5" ) -> a=sum(a/b,"5")
          a=sum(two words,factorial("3")) -> a=sum(/"two words",factorial("3"))
          a=get("(,\\"\\\\)") -> a=get("(,\\"\\\\)")
          factorial(a/b) -> run factorial(a/b)
          get("x=y") -> run get("x=y")
          f(x)=get(y) -> /"f(x)"=get(y)
          """)
  void reads(String text, String meaning) {
    assertThat(Language.statement(text)).hasToString(meaning);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      textBlock =
          """
          a/b -> has no '='
          =1 -> The key is empty
          /=1 -> The root of the tree cannot have a value
          a = 1 -> spaces around the key
          a= sum(b,c) -> a call or text
          a=sum(b,) -> Expected a key, a quoted value or a call at character 7
          a=sum("b) -> a closing quote
          a=f(x)(y) -> give key and value apart
          a=get("\\n") -> after the backslash
          """)
  void refuses(String text, String cause) {
    assertThatExceptionOfType(InputException.class)
        .isThrownBy(() -> Language.statement(text))
        .withMessageContaining(cause);
  }

  @Test
  void nestingIsBounded() {
    assertThat(TypedText.call("get(".repeat(16) + "a" + ")".repeat(16)).depth()).isEqualTo(16);
    assertThatExceptionOfType(InputException.class)
        .isThrownBy(() -> TypedText.call("get(".repeat(100_000) + "a" + ")".repeat(100_000)))
        .withMessageContaining("limit is 16");
  }
}
