package io.quorate.acceptance;

import static io.quorate.acceptance.TestCluster.texts;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("simulated")
class ShardRecoveryStories {
  @AutoClose private final TestCluster cluster = new TestCluster("shard-recovery");
  private final User user = cluster.user;

  @Test
  void oneShardIsRecoveredAndCommitsWithTheOtherAgain() {
    cluster.up("--shards", 2, "--nodes", 4, "--drills");
    for (String directory : List.of("wrong", "south")) {
      user.run("shards", "move", directory, 2).ok();
    }
    user.run("shards", "move", "north", 1).ok();
    user.run("txn", "--then", "north/n=10", "--then", "south/n=20").ok();
    String old = user.run("status", "--shard", 2).ok().line("CHAIN");

    Instant began = Testbed.now();
    user.run("tx", "wrong=678", "--node", cluster.rpc(6), "--shard", 2).ok();
    assertThat(texts(cluster.verdictOn(began, "faulty-quorum").path("convicted")))
        .containsExactly("node6", "node7", "node8");
    user.run("get", "south/n").exits(4);
    assertThat(user.run("get", "north/n", "--raw").ok().out()).isEqualTo("10");

    String next = user.run("cluster", "repair").ok().line("CHAIN");
    assertThat(next).endsWith(".shard-2").isNotEqualTo(old);
    user.run("get", "wrong/forged").exits(3);
    assertThat(user.run("run", "sum(north/n,south/n)", "--raw").ok().out()).isEqualTo("30");
    for (String first : List.of("north", "south")) {
      user.run(
              "txn",
              "--then",
              "increment(" + first + "/n)",
              "--then",
              "increment(north/n)",
              "--then",
              "increment(south/n)")
          .ok();
    }
    assertThat(
            user.run("get", "north/n", "south/n", "--json").ok().json().findValuesAsText("value"))
        .containsExactly("13", "23");
  }
}
