package io.quorate.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.quorate.client.JobRequest;
import io.quorate.client.OutcomeUnknownException;
import io.quorate.client.Quorate;
import io.quorate.client.VerificationFailedException;
import io.quorate.evidence.verdict.VerdictKind;
import io.quorate.operations.cluster.ClusterRepair;
import io.quorate.operations.cluster.LocalCluster;
import io.quorate.operations.host.Daemon;
import io.quorate.operations.node.NodeHome;
import io.quorate.operations.shards.DirectoryMover;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.Rule;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.tree.TreeClient;
import io.quorate.simulation.runtime.Crash;
import io.quorate.simulation.runtime.SimulatedProcess;
import io.quorate.simulation.workload.Violation;
import io.quorate.simulation.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.random.RandomGenerator;

/**
 * Has some validators of one chain compute a false state or a job's false outcome, and checks that
 * exactly they are convicted and that the cluster can be put right.
 */
final class Dispute {
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final int MOST_INTERRUPTIONS = 3;

  private final World world;
  private final LocalCluster cluster;
  private final LocalCluster chain;
  private final List<NodeHome> guilty;
  private final RandomGenerator random;
  private int faults;

  Dispute(World world, LocalCluster cluster, int count) {
    this.world = world;
    this.cluster = cluster;
    this.random = world.newRandom();
    this.chain = cluster.chains().get(random.nextInt(cluster.chains().size()));
    List<NodeHome> nodes = new ArrayList<>(chain.nodes());
    Collections.shuffle(nodes, new Random(random.nextLong()));
    this.guilty = nodes.subList(0, count);
  }

  List<PublicKey> guiltyKeys() {
    return guilty.stream().map(node -> node.validatorKey().publicKey()).toList();
  }

  /** Returns how many faults it has injected: the false state, and each crash. */
  int faults() {
    return faults;
  }

  /** The Judge may be away at first, so that the reports must wait for it. */
  void provoke(TreeClient client) {
    if (client.isSharded()) {
      var unused = new DirectoryMover(client.writer()).move(KeyPath.parse("wrong"), chain.shard());
    }
    Daemon judge = cluster.judge().daemon();
    faults++;
    if (random.nextBoolean()) {
      faults++;
      world.daemons().kill(judge);
      world
          .driver()
          .callBack(
              Duration.ofSeconds(random.nextInt(5, 30)), () -> world.daemons().restart(judge));
    }
    String digits = guilty.stream().map(node -> node.name().replace("node", "")).collect(joining());
    VerdictKind expected =
        random.nextInt(3) == 0 ? forgeOutcome(client, digits) : forgeState(client, digits);
    Violation.unless(
        world.driver().deadline(PATIENCE).await(() -> isConvicted(expected)),
        "The guilty convicted: no verdict '%s' names %s.",
        expected.label(),
        guilty);
    if (expected.endsChain()) {
      checkRefused(client.only(chain.shard()));
    }
  }

  private VerdictKind forgeState(TreeClient client, String digits) {
    try {
      client.put("wrong", digits);
    } catch (OutcomeUnknownException e) {
      Violation.unless(
          guilty.size() > 1, "Progress: one faulty validator held a write up. %s", e.getMessage());
    }
    return List.of(VerdictKind.FAULTY_MINORITY, VerdictKind.SPLIT, VerdictKind.FAULTY_QUORUM)
        .get(guilty.size() - 1);
  }

  /** If the validators are split, the job can only expire. */
  private VerdictKind forgeOutcome(TreeClient client, String digits) {
    var unused =
        client.submitJob(
            JobRequest.of("echo(\"true\",\"x\")")
                .out("wrong/" + digits)
                .deadline(Duration.ofMinutes(1)));
    return guilty.size() < 3 ? VerdictKind.WRONG_JOB_VOTE : VerdictKind.FAULTY_QUORUM;
  }

  /** The operator may be killed part way, and then runs the repair again. */
  void repair() {
    for (int left = random.nextInt(MOST_INTERRUPTIONS + 1); left >= 0; left--) {
      SimulatedProcess operator =
          world.process("operator", "operator", Round.logOf(world, cluster, "operator"));
      operator.killAfterWaits(left == 0 ? -1 : random.nextInt(1 << random.nextInt(4, 10)));
      try {
        var unused =
            ClusterRepair.run(
                new LocalCluster(
                    cluster.home(),
                    world.host(
                        operator, message -> operator.log((message + "\n").getBytes(UTF_8)))));
        operator.kill();
      } catch (Crash interrupted) {
        faults++;
      }
    }
  }

  private boolean isConvicted(VerdictKind expected) {
    world.driver().sleep(Duration.ofSeconds(1));
    return world.daemons().processOf(cluster.judge().daemon()).isPresent()
        && Round.verdicts(cluster, chain).stream()
            .anyMatch(
                verdict ->
                    verdict.kind() == expected && verdict.convicted().containsAll(guiltyKeys()));
  }

  private void checkRefused(Quorate client) {
    world.driver().sleep(Duration.ofSeconds(10));
    try {
      throw new Violation(
          "No lie accepted: after the verdict, a client still read %s.",
          client.get("wrong/forged"));
    } catch (VerificationFailedException refused) {
      Violation.unless(
          refused.rule() == Rule.NOT_CONVICTED,
          "After the verdict, a client broke off for another reason. %s",
          refused.getMessage());
    }
  }
}
