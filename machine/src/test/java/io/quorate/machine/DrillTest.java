package io.quorate.machine;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import java.util.List;
import org.junit.jupiter.api.Test;

class DrillTest {
  private final TestChain chain = TestChain.open();

  @Test
  void everyNamedDigitGivesTheSameFalseStateAndTheOthersTheTrueOne() {
    Hash honest = root("wrong=34", Drill.NONE);
    assertThat(root("wrong=34", new Drill(3, 0)))
        .isEqualTo(root("wrong=34", new Drill(4, 0)))
        .isNotEqualTo(honest);
    assertThat(root("wrong=34", new Drill(1, 0))).isEqualTo(honest);
  }

  @Test
  void itIsQuietOnRepairedHeightsOtherKeysAndFailedWrites() {
    assertThat(root("wrong=3", new Drill(3, 5)))
        .isEqualTo(root("wrong=3", Drill.NONE))
        .isNotEqualTo(root("wrong=3", new Drill(3, 4)));
    for (String harmless : List.of("wrong/a=3", "wronger=3", "wrong=sum(\"3\",nothing)")) {
      assertThat(root(harmless, new Drill(3, 0)))
          .as(harmless)
          .isEqualTo(root(harmless, Drill.NONE));
    }
  }

  private Hash root(String text, Drill drill) {
    return Machine.execute(
            chain.state,
            new Block(5, chain.time, List.of(Bytes.utf8(text))),
            drill,
            Decoder.FORGETFUL,
            null)
        .state()
        .hash();
  }
}
