package io.quorate.operations.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import io.quorate.client.QuorateException;
import io.quorate.client.UnreachableException;
import io.quorate.evidence.verdict.Verdict;
import io.quorate.evidence.verdict.VerdictFile;
import io.quorate.evidence.verdict.VerdictKind;
import io.quorate.monitor.Incident;
import io.quorate.operations.host.Host;
import io.quorate.operations.node.NodeHome;
import io.quorate.operations.recovery.Recovery;
import io.quorate.operations.recovery.Rollback;
import io.quorate.protocol.InputException;
import io.quorate.protocol.dispute.Claim;
import io.quorate.protocol.light.Trust;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.chain.NodePool;
import io.quorate.proxy.judge.JudgeClient;
import io.quorate.proxy.profile.GenesisFile;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import io.quorate.proxy.runtime.Deadline;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.LongFunction;

/**
 * Does for the local cluster what its verdicts call for. It verifies each verdict before it acts.
 */
public final class ClusterRepair {
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final Duration POLL = Duration.ofMillis(250);

  /** Nodes that follow one chain are no further apart. */
  private static final int CLOSE_HEIGHTS = 2;

  /** What was done: nothing, nodes repaired, or a new chain begun. */
  public record Done(List<String> repaired, Optional<Recovery> recovery) {}

  private record Ruling(VerdictFile file, Verdict verdict) {}

  private final LocalCluster cluster;
  private final Host host;
  private final Trust trust;

  /** Repairs each chain of a cluster in turn. */
  public static Done run(LocalCluster cluster) {
    List<Done> all =
        cluster.chains().stream().map(chain -> new ClusterRepair(chain).run()).toList();
    // This is not left to the recovery, since an earlier repair may have been cut short after it.
    cluster.chains().stream()
        .map(ClusterMembers::new)
        .filter(ClusterMembers::isUnknownToAShard)
        .forEach(ClusterMembers::announce);
    return new Done(
        all.stream().flatMap(part -> part.repaired().stream()).toList(),
        all.stream().flatMap(part -> part.recovery().stream()).findFirst());
  }

  private ClusterRepair(LocalCluster cluster) {
    cluster.layout();
    cluster.finishSwitch();

    this.cluster = cluster;
    this.host = cluster.host();
    this.trust = GenesisFile.trust(cluster.genesis());
  }

  private Done run() {
    cluster.launch(cluster.all());
    SortedSet<String> repaired = new TreeSet<>();
    Set<String> handled = new HashSet<>();
    Deadline deadline = host.environment().deadline(PATIENCE);
    try (JudgeClient judge = cluster.judge().connect()) {
      do {
        List<JsonNode> open =
            judge.cases(Map.of("chain", trust.chainId(), "status", "open")).stream()
                .filter(
                    found ->
                        VerdictKind.of(found.path("kind").asText())
                            .filter(ClusterRepair::hasRemedy)
                            .isPresent())
                .toList();
        if (open.isEmpty() && nodesAgree()) {
          cluster.start(cluster.all());
          return new Done(List.copyOf(repaired), Optional.empty());
        }
        List<Ruling> rulings =
            open.stream()
                .filter(
                    found ->
                        handled.add(
                            found.path("id") + " " + found.path("kind") + found.path("convicted")))
                .map(judge::verdict)
                .map(file -> new Ruling(file, file.verify(trust)))
                .toList();
        Optional<Ruling> fatal =
            rulings.stream()
                .filter(ruling -> ruling.verdict().kind().endsChain())
                .min(Comparator.comparingLong(ruling -> ruling.verdict().firstFalseHeader()));
        if (fatal.isPresent()) {
          return new Done(List.copyOf(repaired), Optional.of(recover(fatal.get())));
        }
        rulings.forEach(
            ruling -> repair(ruling.verdict()).forEach(node -> repaired.add(node.name())));
      } while (deadline.pause(POLL));
    }
    throw new UnreachableException(
        "The cluster did not come right in time. See 'quorate judge cases' and 'quorate cluster"
            + " logs'.");
  }

  private static boolean hasRemedy(VerdictKind kind) {
    return kind.endsChain() || kind == VerdictKind.SPLIT || kind == VerdictKind.FAULTY_MINORITY;
  }

  /**
   * Whether no verdict is on its way. A node that went wrong stands at that height, with its own
   * claim on it.
   */
  private boolean nodesAgree() {
    List<NodeAddress> addresses = cluster.nodes().stream().map(NodeHome::rpc).toList();
    try (NodePool nodes = connect(addresses)) {
      LongFunction<List<Claim>> claims =
          height ->
              addresses.stream()
                  .map(node -> nodes.askOnly(node, rpc -> rpc.claim(height)))
                  .toList();
      var heights =
          claims.apply(Long.MAX_VALUE).stream()
              .mapToLong(claim -> claim.block().height())
              .summaryStatistics();
      return heights.getMax() - heights.getMin() <= CLOSE_HEIGHTS
          && claims.apply(heights.getMin()).stream().map(Claim::outputs).distinct().count() == 1
          && cluster.nodes().stream().allMatch(node -> node.incident().isEmpty());
    } catch (QuorateException notAllUp) {
      return false;
    }
  }

  private List<NodeHome> repair(Verdict verdict) {
    var faulty =
        new LocalCluster.Parts(
            cluster.nodes().stream()
                .filter(node -> isConvicted(node, verdict) && !isRightAgain(node, verdict))
                .toList(),
            false);
    cluster.stop(faulty);
    for (NodeHome node : faulty.nodes()) {
      host.progress("Rolled " + node.name() + " back to height " + Rollback.run(node, host) + ".");
    }
    cluster.launch(faulty);
    host.progress("Waiting for the chain to go on with them.");
    return faulty.nodes();
  }

  private Recovery recover(Ruling ruling) {
    NodeHome honest =
        cluster.nodes().stream()
            .filter(node -> !isConvicted(node, ruling.verdict()))
            .max(
                Comparator.comparing(
                    node -> node.incident().filter(Incident::isDispute).isPresent()))
            .orElseThrow(
                () ->
                    new InputException(
                        "Every node is convicted, so none has a true state to recover from."
                            + " 'quorate cluster reset' erases the cluster and begins anew."));
    host.progress(
        "The chain is false from height "
            + (ruling.verdict().firstFalseHeader() - 1)
            + " on. Making the next one from the state of "
            + honest.name()
            + ".");
    cluster.stop(cluster.all());
    Path folder = cluster.folder().resolve("recovery-" + host.environment().now().toEpochMilli());
    Recovery recovery =
        whileInspected(
            nodes ->
                Recovery.make(
                    folder,
                    honest,
                    ruling.file(),
                    ruling.verdict(),
                    honest.roster(host),
                    nodes,
                    host));
    cluster.switchTo(recovery.genesis());
    host.progress(
        "The profile '"
            + LocalCluster.PROFILE
            + "' now trusts the new chain. '"
            + LocalCluster.PROFILE
            + "-"
            + trust.chainId()
            + "' in "
            + cluster.home().folder()
            + " keeps the old trust, and "
            + cluster.retired()
            + " the old genesis, which earlier receipts need.");
    cluster.start(cluster.all());

    return recovery;
  }

  /**
   * Has the engines serve their blocks without running, so that no write can come after the list of
   * void ones.
   */
  private <T> T whileInspected(Function<List<NodeAddress>, T> reader) {
    List<NodeHome> nodes = cluster.nodes();

    try {
      nodes.forEach(
          node ->
              host.startEngine(
                  node.engine(), List.of("inspect", "--home", node.folder().toString())));
      nodes.forEach(
          node -> Readiness.awaitPort(node.name(), node.engine(), node.ports().rpc(), host));
      return reader.apply(nodes.stream().map(NodeHome::rpc).toList());
    } finally {
      cluster.stop(cluster.all());
    }
  }

  private NodePool connect(List<NodeAddress> addresses) {
    return new NodePool(
        addresses, ClientSettings.DEFAULT.timeout(), RpcCredentials.NONE, host.environment());
  }

  private boolean isRightAgain(NodeHome node, Verdict verdict) {
    try (NodePool one = connect(List.of(node.rpc()))) {
      return one.tryOnly(node.rpc(), rpc -> rpc.claim(verdict.block().height()))
          .map(Claim::outputs)
          .equals(verdict.right());
    }
  }

  private static boolean isConvicted(NodeHome node, Verdict verdict) {
    return verdict.convicted().contains(node.validatorKey().publicKey());
  }
}
