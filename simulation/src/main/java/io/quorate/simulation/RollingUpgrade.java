package io.quorate.simulation;

import io.quorate.operations.cluster.LocalCluster;
import io.quorate.operations.node.NodeHome;
import io.quorate.operations.rules.RulesUpgrade;
import io.quorate.protocol.Rules;
import io.quorate.protocol.state.Upgrade;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.tree.TreeClient;
import io.quorate.simulation.workload.Violation;
import io.quorate.simulation.world.Installation;
import io.quorate.simulation.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.random.RandomGenerator;

/**
 * Takes a cluster from older releases and rules 1 to this release and its rules. The nodes are
 * replaced one by one, and each chain gets its order at any point in between.
 */
final class RollingUpgrade {
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final int MOST_HEIGHTS_AHEAD = 100;

  private final World world;

  private final RandomGenerator random;
  private final List<Runnable> steps = new ArrayList<>();
  private final Clients clients;
  private int taken;

  /** Takes a cluster that has not started. */
  RollingUpgrade(World world, LocalCluster cluster, Clients clients) {
    this.world = world;

    this.clients = clients;
    this.random = world.newRandom();
    Installation.foundOnFirstRules(cluster);
    for (NodeHome node : cluster.nodes()) {
      world
          .daemons()
          .install(node, random.nextInt(3) > 0 ? Installation.FIRST : Installation.OUTDATED);
      steps.add(() -> replace(node));
    }
    cluster.chains().forEach(chain -> steps.add(() -> orderMeanwhile(chain.shard())));
    Collections.shuffle(steps, new Random(random.nextLong()));
  }

  /** Takes the steps that are due when this share of the faults, from 0 to 1, has been injected. */
  void advance(double share) {
    while (taken < steps.size() && taken + 1 <= share * (steps.size() + 1)) {
      steps.get(taken++).run();
    }
  }

  /**
   * Once the faults have stopped, gives the orders that they may have lost, and checks that every
   * chain goes on to the new rules.
   */
  void finish(TreeClient client) {
    for (int shard : client.shards().numbers()) {
      ChainClient chain = client.shards().get(shard);
      order(client, shard, 0);
      Violation.unless(
          world
              .driver()
              .deadline(PATIENCE)
              .await(
                  () -> {
                    world.driver().sleep(Duration.ofSeconds(1));
                    return chain.read().chain().getRules() == Rules.NEWEST.version();
                  }),
          "Progress: the chain %s is still on its old rules.",
          chain.chainId());
    }
  }

  private void replace(NodeHome node) {
    world.daemons().kill(node.app());
    world.daemons().install(node, Installation.CURRENT);
    world.daemons().restart(node.app());
    world.daemons().restart(node.engine());
  }

  private void orderMeanwhile(int shard) {
    int ahead = random.nextBoolean() ? 0 : random.nextInt(MOST_HEIGHTS_AHEAD);
    clients.tryOnce(
        "upgrader" + shard,
        client ->
            order(
                client,
                shard,
                ahead == 0 ? 0 : client.shards().get(shard).readSettled().height() + ahead));
  }

  private static void order(TreeClient client, int shard, long height) {
    var unused =
        new RulesUpgrade(client.shards().get(shard), client.key())
            .approve(new Upgrade(Rules.NEWEST.version(), height).order());
  }
}
