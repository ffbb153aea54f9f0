package io.quorate.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.operations.node.NodeHome;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.simulation.runtime.Crash;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What operators do seldom and must be able to rely on. */
class RecoveryTest {
  @AutoClose private final TestCluster cluster = new TestCluster("recovery");
  private final User user = cluster.user;

  @ParameterizedTest
  @ValueSource(strings = {"4", "34", "234"})
  void aRepairThatIsInterruptedAgainAndAgainEndsWell(String faulty) {
    cluster.up("--drills").write("kept=1");
    Instant began = Testbed.now();
    user.run("tx", "wrong=" + faulty, "--node", cluster.rpc(4)).ok();
    cluster.verdictOn(
        began, List.of("faulty-minority", "split", "faulty-quorum").get(faulty.length() - 1));

    assertThat(repairInSteps()).isGreaterThan(5);
    cluster.write("increment(kept)");
    for (int node = 1; node <= 4; node++) {
      assertThat(
              user.run(
                      "get", "kept", "wrong", "wrong/forged", "--json", "--node", cluster.rpc(node))
                  .exits(3)
                  .json()
                  .findValuesAsText("value"))
          .containsExactly("2", faulty);
    }
    User.patiently()
        .until(
            () ->
                cluster.cases().stream()
                    .allMatch(found -> found.path("status").asText().equals("closed")));
  }

  @Test
  void theOtherShardLearnsOfARecoveryThatWasInterrupted() {
    cluster.up("--shards", 2, "--nodes", 4, "--drills");
    user.run("shards", "move", "wrong", 2).ok();
    user.run("shards", "move", "north", 1).ok();
    Instant began = Testbed.now();
    user.run("tx", "wrong=678", "--node", cluster.rpc(6), "--shard", 2).ok();
    cluster.verdictOn(began, "faulty-quorum");
    assertThat(repairInSteps()).isGreaterThan(5);
    user.run("txn", "--then", "north/n=1", "--then", "wrong/n=2").ok();
  }

  @Test
  void aClientThatWasAwayCommitsAcrossShardsAfterAValidatorHasLeftAndComeBack() {
    cluster.up("--shards", 2, "--nodes", 4, "--open");
    user.run("shards", "move", "north", 1).ok();
    user.run("shards", "move", "south", 2).ok();
    User away = cluster.guest("recovery-away");
    away.run("put", "south/n=0").ok();
    user.run("validators", "remove", "node5", "--shard", 2).ok();
    user.run("txn", "--then", "north/n=1", "--then", "south/n=1").ok();
    user.run("validators", "add", "node5", cluster.validatorKey(5).publicKey(), "--shard", 2).ok();
    user.run("put", "south/n=1")
        .ok(); // It sees the validators of the genesis again, and the first shard has last seen
    // others.
    // The timeout ends before a node would step in.
    away.run("txn", "--then", "north/n=2", "--then", "south/n=2", "--timeout", "1s").ok();
  }

  @Test
  void foundersOnTwoShardsServeOneTree() {
    List<User> founders =
        IntStream.rangeClosed(1, 4).mapToObj(number -> new User("founder" + number)).toList();
    List<Object> assemble =
        new ArrayList<>(
            List.of("genesis", "assemble", "--shards", 2, "--open", "--out", user.file("chain")));
    for (int number = 1; number <= 4; number++) {
      int base = cluster.basePort + 100 * number;
      assemble.add(user.file(number + ".member.json"));
      founders
          .get(number - 1)
          .run(
              "genesis",
              "member",
              "m" + number,
              "--host",
              "127.0.0.1",
              "--base-port",
              base,
              "--rpc",
              NodeAddress.loopback(base + 57),
              "--out",
              user.file(number + ".member.json"))
          .ok();
    }
    assertThat(user.run(assemble.subList(0, assemble.size() - 1).toArray()).exits(2).line("BAD"))
        .contains("evenly");
    assertThat(user.run(assemble.toArray()).ok().out()).contains("SHARD: 1 ", "SHARD: 2 ");
    assertThat(founders.get(0).run("node", "join", user.file("chain/shard-2")).exits(2).line("BAD"))
        .contains("not among the validators");

    List<NodeHome> nodes =
        founders.stream().map(founder -> new NodeHome(founder.file("node"))).toList();
    try {
      for (int i = 0; i < 4; i++) {
        founders.get(i).run("node", "join", user.file("chain/shard-" + (1 + i / 2))).ok();
        Testbed.HOST.startServer(nodes.get(i).app(), "1g", nodes.get(i).nodeArguments());
        Testbed.HOST.startEngine(nodes.get(i).engine(), nodes.get(i).engineArguments());
      }
      User.patiently().until(() -> founders.get(0).run("shards").exit() == 0);
      founders.get(0).run("shards", "move", "far", 2).ok();
      founders.get(3).run("txn", "--then", "near=1", "--then", "far/n=sum(near,near)").ok();
      Output read = founders.get(1).run("get", "far/n").ok();
      assertThat(List.of(read.line("RESULT"), read.line("SHARD"))).containsOnly("2");
    } finally {
      Testbed.HOST.stop(nodes.stream().map(NodeHome::app).toList());
    }
  }

  /** Lets each try get a little further than the last, and returns how many were cut short. */
  private int repairInSteps() {
    int interruptions = 0;
    while (!repairsWithin(interruptions + interruptions * interruptions / 16)) {
      interruptions++;
    }
    return interruptions;
  }

  private boolean repairsWithin(int waits) {
    try {
      InProcess.run(
              List.of("cluster", "repair"),
              user.variables,
              process -> process.killAfterWaits(waits))
          .ok();
      return true;
    } catch (Crash interrupted) {
      return false;
    }
  }
}
