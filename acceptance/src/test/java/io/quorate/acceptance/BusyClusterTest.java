package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.protocol.Limits;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ChainWriter;
import io.quorate.proxy.chain.PendingEnvelope;
import io.quorate.proxy.rpc.NodeAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BusyClusterTest {
  @AutoClose private final TestCluster cluster = new TestCluster("busy");

  /**
   * A block holds two of these envelopes, and there are so many that the last waits for seconds.
   */
  @Test
  void aClientStaysWithItsNodeWhileItsWritesWaitForRoom() {
    cluster.up();
    try (ChainClient chain = cluster.user.chain(TestCluster.PATIENT);
        ChainWriter writer = chain.writer(cluster.admin())) {
      List<PendingEnvelope> sent =
          IntStream.range(0, 600)
              .mapToObj(
                  i ->
                      Testbed.async(
                          () ->
                              writer.send(
                                  List.of(
                                      TestCluster.command("busy/" + i + "=1")
                                          .withFuel(Limits.TRANSACTION_FUEL)))))
              .toList()
              .stream()
              .map(Testbed::join)
              .toList();
      Instant began = Testbed.now();
      NodeAddress first = chain.nodes().current();

      for (PendingEnvelope pending : sent) {
        assertThat(Testbed.join(pending.outcome(0)).outcome().failure()).isNull();
        assertThat(chain.nodes().current()).isEqualTo(first);
      }
      assertThat(Duration.between(began, Testbed.now())).isGreaterThan(Duration.ofSeconds(2));
    }
  }
}
