package io.quorate.proxy.dispatch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConsensusTimeTest {
  @Test
  void givesTheDistributionOfThePapersShard() {
    ConsensusTime time = new ConsensusTime(List.of(20.0, 25.0, 30.0, 40.0, 45.0, 50.0), 3);
    assertThat(
            new double[] {
              time.mean(), time.deviation(), time.within(25), time.within(30), time.within(35)
            })
        .containsExactly(
            new double[] {30.612678, 4.147050, 0.106388, 0.501508, 0.876837}, within(1e-6));
    assertThat(Stream.of(0.5, 0.95, 0.99).map(time::quantile)).containsExactly(30, 38, 41);
  }

  @Test
  void oneSlowFollowerHasItsOwnMean() {
    assertThat(new ConsensusTime(List.of(1.0, 10_000.0), 2).mean()).isCloseTo(10_000, within(0.01));
  }
}
