package io.quorate.protocol.tx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.quorate.protocol.InputException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TypedTextTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '`',
      textBlock =
          """
          a/d=increment(a/c)###again -> a/d=increment(a/c)
          a=sum(b,c)  ### it's "fine" (really -> a=sum(b,c)
          increment(a)###x=1 -> run increment(a)
          q=get("a###b") -> q=get("a###b")
          q=get("a\\")###b")###c -> q=get("a\\")###b")
          get("a=b###c") -> run get("a=b###c")
          a###b=1 -> /"a###b"="1"
          f(x)=get(y) -> /"f(x)"=get(y)
          a=hello (world) -> a="hello (world)"
          a=f(x) is even -> a="f(x) is even"
          a=b=c ## d -> a="b=c ## d"
          """)
  void nothingIsDroppedButACommentAfterAWholeCall(String typed, String meant) {
    assertThat(TypedText.statement(typed)).hasToString(meant);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "pw=ab###cd", "a=10 ###again", "bal=sum(bal,\"-5\"", "bal=sum(bal,\"-5)", "bal=pay(bal",
            "bal=sum(bal,\"5\")\r",
        "bal=pay(a);", "bal=sum (bal,\"5\")", "bal=sum(a,b) then", "bal=\tpay(a)", "bal=sum(a###b",
            "pay(\"a=b\""
      })
  void whatMayBeASlipIsRefused(String typed) {
    assertThatExceptionOfType(InputException.class).isThrownBy(() -> TypedText.statement(typed));
    assertThatExceptionOfType(InputException.class).isThrownBy(() -> TxnLanguage.step(typed));
  }

  @Test
  void plainTextOnTheChainStillRunsAsItRan() {
    assertThat(Language.statement("pw=ab###cd")).hasToString("pw=\"ab\"");
    assertThat(Language.statement("bal=sum(bal")).hasToString("bal=\"sum(bal\"");
  }
}
