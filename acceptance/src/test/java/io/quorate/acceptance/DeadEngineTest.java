package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.simulation.runtime.Computer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class DeadEngineTest {
  @AutoClose private final TestCluster cluster = new TestCluster("dead-engine").up();

  @Test
  void aNodeWhoseClockIsSlowSaysSoAndThenThatItNeedsARestart() {
    Computer computer = Testbed.WORLD.orElseThrow().computer("node4");
    computer.setSkew(Duration.ofSeconds(-90));
    try {
      awaitInLog("ENGINE DOWN! This machine's clock is at least");
    } finally {
      computer.setSkew(Duration.ZERO);
    }
    awaitInLog("takes no block from them");
    assertThat(cluster.cases()).isEmpty();
  }

  @Test
  void aNodeWithoutItsEngineSaysSo() {
    cluster.kill(cluster.node(4).engine());
    awaitInLog("ENGINE DOWN! The engine does not answer");
  }

  @Test
  void aLostQuorumIsNotBlamedOnTheEngine() throws IOException {
    cluster.kill(List.of(cluster.node(1), cluster.node(2)));
    Testbed.sleep(Duration.ofMinutes(2));
    assertThat(cluster.log(4)).contains("NO CLUSTER QUORUM").doesNotContain("ENGINE DOWN");
  }

  private void awaitInLog(String words) {
    User.patiently().untilAsserted(() -> assertThat(cluster.log(4)).contains(words));
  }
}
