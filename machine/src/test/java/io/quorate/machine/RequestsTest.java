package io.quorate.machine;

import static io.quorate.machine.TestChain.ADMIN;
import static io.quorate.machine.TestChain.command;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.protocol.Limits;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import org.junit.jupiter.api.Test;

class RequestsTest {
  private static final Command COUNT = command("increment(n)").withRequestId("count");

  private final TestChain chain = TestChain.open();

  @Test
  void aRepeatGetsTheFirstOutcomeInTheSameBlockAndForADay() {
    chain.tell("n=0");
    Envelope twice = chain.envelope(ADMIN, COUNT, COUNT.withFuel(50_000));
    chain.block(twice.encode());
    long first = chain.height;
    assertThat(chain.outcomes(twice))
        .extracting(outcome -> outcome.value().text() + " " + outcome.firstHeight())
        .containsExactly("0 0", "0 " + first);

    chain.time = chain.time.plusSeconds(Limits.REQUEST_ID_SECONDS);
    chain.tell("other=1");
    assertThat(chain.tell(ADMIN, COUNT)).isEqualTo("0");
    assertThat(chain.values()).containsEntry("n", "1");

    chain.time = chain.time.plusSeconds(60);
    chain.tell("other=2");
    assertThat(
            chain.state.scan(
                new Range(SystemKeys.REQUESTS, Range.under(SystemKeys.REQUEST_ENDS).to())))
        .isEmpty();
    assertThat(chain.tell(ADMIN, COUNT)).isEqualTo("1");
  }

  @Test
  void anIdIsItsSignersOwnAndNamesOneCommand() {
    chain.tell("n=0");
    assertThat(chain.tell(ADMIN, COUNT)).isEqualTo("0");
    assertThat(chain.tell(TestChain.key("other"), COUNT)).isEqualTo("1");
    assertThat(chain.tell(ADMIN, command("n=9").withRequestId("count")))
        .isEqualTo("REQUEST_ID_TAKEN");
  }

  @Test
  void aFailureIsRememberedButNotAShortageOfFuel() {
    assertThat(chain.tell(ADMIN, COUNT)).isEqualTo("ABSENT");
    chain.tell("n=0");
    assertThat(chain.tell(ADMIN, COUNT)).isEqualTo("ABSENT");

    // Somewhere on the way, the fuel runs out after the write and before its id is stored.
    for (long fuel = Limits.LEAST_FUEL;
        chain.tell(ADMIN, COUNT.withRequestId("again").withFuel(fuel)).equals("OUT_OF_FUEL");
        fuel += 50) {
      assertThat(chain.values()).containsEntry("n", "0");
    }
    assertThat(chain.values()).containsEntry("n", "1");
  }
}
