package io.quorate.acceptance;

import static java.util.stream.Collectors.joining;

import io.quorate.evidence.verdict.VerdictKind;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.dispute.Claim;
import io.quorate.proxy.Environment;
import io.quorate.proxy.chain.ClientSettings;
import io.quorate.proxy.chain.NodePool;
import io.quorate.proxy.files.Disk;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/** Finds what a campaign's history and cluster show that Quorate promises cannot happen. */
record Checker(TestCluster cluster) {
  List<String> history(List<Step> steps) {
    return Stream.of(notLinearizable(steps), miscounted(steps), falseReads(steps))
        .flatMap(List::stream)
        .toList();
  }

  /**
   * Compares the nodes' signed outputs at the newest height that all of those who answer have run.
   */
  List<String> hashes(int leastNodes) {
    List<NodeAddress> addresses = cluster.cluster.nodes().stream().map(NodeHome::rpc).toList();
    try (NodePool nodes =
        new NodePool(addresses, Duration.ofSeconds(8), RpcCredentials.NONE, Environment.SYSTEM)) {
      LongFunction<List<Claim>> claims =
          height ->
              addresses.stream()
                  .flatMap(node -> nodes.tryOnly(node, rpc -> rpc.claim(height)).stream())
                  .toList();
      long height =
          claims.apply(Long.MAX_VALUE).stream()
              .mapToLong(claim -> claim.block().height())
              .min()
              .orElse(0);
      List<Claim> found =
          claims.apply(height).stream().filter(claim -> claim.block().height() == height).toList();
      return found.size() < leastNodes
              || found.stream()
                      .map(claim -> List.of(claim.block(), claim.outputs()))
                      .distinct()
                      .count()
                  > 1
          ? List.of(
              "unequal hashes at height "
                  + height
                  + ": "
                  + found.stream().map(Claim::outputs).toList())
          : List.of();
    }
  }

  List<String> verdicts() {
    return cluster.cases().stream()
        .filter(
            found ->
                !found.path("convicted").isEmpty()
                    || VerdictKind.of(found.path("kind").asText()).orElseThrow().endsChain())
        .map(found -> "conviction: " + found)
        .toList();
  }

  /** Porcupine sees only when each request began and ended, and no height. */
  private List<String> notLinearizable(List<Step> steps) {
    Disk.write(
        cluster.user.file("history.jsonl"),
        steps.stream()
            .filter(step -> step.kind() != Step.Kind.STALE_READ)
            .map(step -> step.toJson() + "\n")
            .collect(joining()));
    return cluster
        .user
        .shell(
            "cd acceptance/src/test/go/linearizable && CGO_ENABLED=0 go run ."
                + " <\"$QUORATE_HOME/history.jsonl\"")
        .ok()
        .out()
        .lines()
        .map(line -> "not linearizable: " + line)
        .toList();
  }

  private static List<String> miscounted(List<Step> steps) {
    long increments = steps.stream().filter(step -> step.kind() == Step.Kind.INCREMENT).count();
    String last =
        steps.stream()
            .filter(step -> step.key().endsWith("/counter"))
            .reduce((earlier, later) -> later)
            .orElseThrow()
            .result();
    return last.equals(Long.toString(increments))
        ? List.of()
        : List.of("lost or doubled: " + increments + " increments left the counter at " + last);
  }

  /**
   * A stale read gives the value after some height: none below what its client has seen, and none
   * that is too old.
   */
  private static List<String> falseReads(List<Step> steps) {
    Map<String, NavigableMap<Long, Set<String>>> values = new HashMap<>();
    NavigableMap<Long, Long> heightByEnd = new TreeMap<>();
    for (Step step : steps) {
      NavigableMap<Long, Set<String>> ofKey =
          values.computeIfAbsent(step.key(), key -> new TreeMap<>(Map.of(0L, Set.of("0"))));
      step.written()
          .ifPresent(
              value -> {
                ofKey.computeIfAbsent(step.height(), height -> new HashSet<>()).add(value);
                heightByEnd.put(step.ended(), step.height());
              });
    }
    List<String> found = new ArrayList<>();
    Map<Integer, Long> seen = new HashMap<>();
    for (Step step :
        steps.stream()
            .filter(step -> !step.settledLate())
            .sorted(Comparator.comparingLong(Step::began))
            .toList()) {
      Map.Entry<Long, Long> longAgo =
          heightByEnd.floorEntry(step.began() - ClientSettings.DEFAULT.maxAge().toNanos());
      if (step.kind() == Step.Kind.STALE_READ
          && (!values.get(step.key()).floorEntry(step.height()).getValue().contains(step.result())
              || step.height() < seen.getOrDefault(step.client(), 0L)
              || (longAgo != null && step.height() < longAgo.getValue()))) {
        found.add("false read: " + step);
      }
      seen.merge(step.client(), step.height(), Math::max);
    }
    return found;
  }
}
