package io.quorate.machine;

import static io.quorate.machine.TestChain.ADMIN;
import static io.quorate.machine.TestChain.command;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Guard;
import io.quorate.protocol.tx.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OperationsTest {
  private final TestChain chain = TestChain.open();

  @BeforeEach
  void fill() {
    chain.tell(
        "n=10",
        "n/a=-3",
        "n/b/c=+007",
        "n/empty=",
        "price=12.50",
        "mixed/a=x",
        "mixed/b=y",
        "mixed/c=1",
        "nines=" + "9".repeat(4_096),
        "long=" + "1".repeat(4_097));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      textBlock =
          """
          copy(price) -> 12.50
          increment(n) -> 10
          sum(n,n/a,n/b/c,"1") -> 15
          sum(increment(n),n) -> 21
          factorial("0") -> 1
          factorial("25") -> 15511210043330985984000000
          hiersum(n) -> 14
          hiersum(n/b) -> 7
          hiersum(n/empty) -> 0
          get(nothing) -> ABSENT
          get(n/b) -> ABSENT
          hiersum(nothing) -> ABSENT
          hiersum(mixed) -> NON_INTEGERS_BENEATH
          sum(n) -> TOO_FEW_ARGUMENTS
          factorial(n,n) -> WRONG_ARGUMENT_COUNT
          increment("1") -> KEY_NEEDED
          increment(price) -> NOT_AN_INTEGER
          increment(n/empty) -> NOT_AN_INTEGER
          sum(n,"١") -> NOT_AN_INTEGER
          factorial(n/a) -> NEGATIVE
          factorial("1495") -> TOO_MANY_DIGITS
          factorial(nines) -> TOO_MANY_DIGITS
          increment(nines) -> TOO_MANY_DIGITS
          sum(long,n) -> TOO_MANY_DIGITS
          SUM(n,n) -> UNKNOWN_OPERATION
          """)
  void yields(String call, String expected) {
    assertThat(chain.tell(call)).isEqualTo(expected);
  }

  @Test
  void theLargestFactorialFitsTheLimitOnDigits() {
    assertThat(chain.tell("factorial(\"1494\")").length()).isBetween(4_094, 4_096);
  }

  @Test
  void hiersumCountsWhatIsNoInteger() {
    assertThat(chain.run(ADMIN, command("hiersum(mixed)")).failure().message())
        .contains("2 value(s) at or beneath mixed");
  }

  @Test
  void hiersumDoesNotWalkTheKeys() {
    chain.tell(
        ADMIN,
        command(
                IntStream.range(0, 1_000)
                    .mapToObj(i -> "big/" + i + "=" + i)
                    .toArray(String[]::new))
            .withFuel(Limits.TRANSACTION_FUEL));
    assertThat(chain.tell(ADMIN, command("hiersum(big)").withFuel(Limits.LEAST_FUEL)))
        .isEqualTo("499500");
  }

  @Test
  void aFailedCommandChangesNothing() {
    Map<String, String> before = chain.values();
    assertThat(chain.tell("new=1", "x=sum(increment(n),nothing)")).isEqualTo("ABSENT");
    assertThat(chain.values()).isEqualTo(before);
  }

  @ParameterizedTest
  @CsvSource({
    "n,PRESENT,'',then",
    "n/empty,PRESENT,'',then",
    "n/b,ABSENT,'',then",
    "n,EQUALS,010,else",
    "nothing,DIFFERS,1,then",
    "n,LESS,10,else",
    "n,AT_MOST,010,then",
    "n,GREATER,9,then",
    "n,AT_LEAST,11,else",
    "nothing,LESS,1,else",
    "price,LESS,13,GUARD_NOT_INTEGER"
  })
  void aGuardChoosesTheBranch(String key, Guard.Test test, String operand, String expected) {
    var guarded =
        new Command(
            List.of(new Guard(KeyPath.parse(key), test, Bytes.utf8(operand))),
            command("get(\"then\")").then(),
            command("get(\"else\")").then(),
            TestChain.FUEL);
    assertThat(chain.tell(ADMIN, guarded)).isEqualTo(expected);
  }

  @Test
  void aRecursiveDeleteIsMeteredAndItsReadProofStaysWithinItsFuel() {
    chain.tell(
        ADMIN,
        command(IntStream.range(0, 1_000).mapToObj(i -> "big/" + i + "=x").toArray(String[]::new))
            .withFuel(Limits.TRANSACTION_FUEL));
    Command delete = command(new Statement.Delete(KeyPath.parse("big"), true));
    assertThat(chain.tell(ADMIN, delete.withFuel(20_000))).isEqualTo("OUT_OF_FUEL");
    assertThat(chain.readProofBytes).isLessThan(20_000);
    assertThat(chain.tell(ADMIN, delete)).isEqualTo("1000");
    assertThat(chain.entry("big")).isEqualTo(Entry.NONE);
  }
}
