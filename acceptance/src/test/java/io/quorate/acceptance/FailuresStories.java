package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.client.QuorateException;
import io.quorate.evidence.state.Listing;
import io.quorate.evidence.state.ProvedState;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ChainWriter;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.files.JsonFile;
import io.quorate.proxy.profile.Profile;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class FailuresStories {
  @AutoClose private final TestCluster cluster = new TestCluster("failures");
  private final User user = cluster.user;

  @Test
  void writesGoOnWithOneNodeStoppedAndSurviveKillingAll() {
    cluster.up("--open").write("counter=0");
    user.run("cluster", "stop", "node1").ok();
    Output written = user.run("put", "meanwhile=1").ok();
    assertThat(written.err()).contains("Passed over " + cluster.rpc(1));
    IntStream.range(0, 13).forEach(block -> cluster.write());
    assertThat(user.run("validators", "remove", "node2").exits(2).line("BAD"))
        .contains("signature of node1", "--force");
    assertThat(user.run("cluster", "remove-node", "node2").exits(2).line("BAD"))
        .contains("signature of node1", "--force");
    user.run("cluster", "start").ok();
    assertThat(user.run("get", "meanwhile", "--node", cluster.rpc(1)).ok().line("RESULT"))
        .isEqualTo("1");
    assertThat(cluster.cases()).as("a node that is away or catching up is no incident").isEmpty();

    Map<String, Bytes> acknowledged = new ConcurrentHashMap<>();
    AtomicBoolean loading = new AtomicBoolean(true);

    try (ChainClient chain = user.chain(TestCluster.PATIENT);
        ChainWriter writer = chain.writer(cluster.admin())) {
      List<CompletableFuture<Void>> load =
          IntStream.range(0, 16)
              .mapToObj(
                  caller ->
                      CompletableFuture.runAsync(
                          () -> {
                            for (int turn = 0; loading.get(); turn++) {
                              String key = "log/" + caller + "-" + turn;
                              Testbed.sleep(Duration.ofMillis(caller * 20L));
                              try {
                                acknowledged.put(
                                    key,
                                    writer
                                        .write(TestCluster.command(key + "=increment(counter)"))
                                        .orThrow()
                                        .outcome()
                                        .value());
                              } catch (QuorateException whileDown) {
                                Testbed.ENVIRONMENT
                                    .deadline(User.PATIENCE)
                                    .pause(Duration.ofMillis(200));
                              }
                            }
                          },
                          Testbed.ENVIRONMENT.scheduler()))
              .toList();
      User.patiently().until(() -> acknowledged.size() > 200);
      cluster.kill(cluster.cluster.nodes());
      int beforeRestart = acknowledged.size();
      user.run("cluster", "start").ok();
      User.patiently().until(() -> acknowledged.size() > beforeRestart + 100);
      loading.set(false);
      load.forEach(Testbed::join);
    } finally {
      loading.set(false);
    }

    // Each write took the counter's next number. One that ran twice would leave a number that no
    // key holds.
    cluster.write();
    try (ChainClient chain = user.chain(TestCluster.PATIENT)) {
      ProvedState state = chain.read();
      Map<String, Bytes> stored = new HashMap<>();
      state
          .keys(Listing.of(KeyPath.parse("log"), false))
          .forEach(key -> stored.put(key.toString(), state.get(key).orElseThrow()));
      assertThat(stored).containsAllEntriesOf(acknowledged);
      assertThat(stored.values())
          .doesNotHaveDuplicates()
          .hasSize(Integer.parseInt(state.get(KeyPath.parse("counter")).orElseThrow().text()));
    }
  }

  @Test
  @Tag("simulated")
  void aClusterThatStoodStillWorksAgain() {
    // The first block bears the genesis time, so this chain's time starts a month behind the clock.
    user.run("cluster", "init", "--open").ok();
    Instant monthAgo = Testbed.now().minus(Duration.ofDays(30));
    for (NodeHome node : cluster.cluster.nodes()) {
      Disk.write(
          node.genesis(),
          JsonFile.read(node.genesis(), "genesis", json -> (ObjectNode) json)
              .put("genesis_time", monthAgo.toString()));
    }
    user.run("cluster", "start").ok();
    user.run("put", "a=1").ok();
    User guest = cluster.guest("failures-guest");

    Instant stoppedAt = cluster.write().provedBy().time();
    user.run("cluster", "stop").ok();
    for (Path profile : List.of(user.home.profile("local"), guest.home.profile("default"))) {
      Profile.update(profile, known -> known.renewed(monthAgo));
    }
    User.patiently().until(() -> Testbed.now().isAfter(stoppedAt.plusSeconds(30)));
    user.run("cluster", "start").ok();

    assertThat(user.run("get", "a", "--stale", "--max-age", "30s").ok().line("RESULT"))
        .isEqualTo("1");
    user.run("run", "increment(a)").ok();
    assertThat(cluster.cases()).as("nor is a cluster that was stopped as a whole").isEmpty();
    assertThat(guest.run("get", "a").exits(4).line("BAD")).endsWith("run: quorate trust --renew");
    guest.run("trust", "--renew").ok();
    assertThat(guest.run("run", "increment(a)").ok().line("RESULT")).isEqualTo("2");
  }
}
