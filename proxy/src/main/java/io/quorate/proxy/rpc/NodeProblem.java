package io.quorate.proxy.rpc;

import static java.util.stream.Collectors.joining;

import io.quorate.client.NotKeptException;
import io.quorate.client.QuorateException;
import io.quorate.client.UnreachableException;
import io.quorate.client.VerificationFailedException;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.light.Trust;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Why one node's answer was of no use.
 *
 * @param rule the rule that it broke, or null if it gave no answer
 * @param passing whether asking it again in a moment may help
 * @param earliest the earliest height that it keeps, if it was asked for an earlier one
 */
public record NodeProblem(
    NodeAddress node, @Nullable Rule rule, boolean passing, String reason, OptionalLong earliest) {
  public NodeProblem(NodeAddress node, @Nullable Rule rule, boolean passing, String reason) {
    this(node, rule, passing, reason, OptionalLong.empty());
  }

  /** Explains a node's failure, and rethrows any other exception. */
  public static NodeProblem of(NodeAddress node, RuntimeException e) {
    String reason = String.valueOf(e.getMessage());
    if (e instanceof NodeFailure failure) {
      return new NodeProblem(node, null, failure.isPassing(), reason, failure.earliest());
    }
    if (e instanceof VerificationException broken) {
      return new NodeProblem(
          node,
          broken.rule(),
          broken.rule() == Rule.FRESH || broken.rule() == Rule.NO_GOING_BACK,
          reason);
    }
    if (e instanceof InputException) {
      return new NodeProblem(node, Rule.WELL_FORMED, false, "Its reply is malformed: " + reason);
    }
    throw e;
  }

  /** Returns what to tell a caller whom no node served. */
  public static QuorateException explain(Collection<NodeProblem> problems) {
    return explain(problems, "");
  }

  /** Takes what the nodes are of, as " of shard 2". */
  public static QuorateException explain(Collection<NodeProblem> problems, String of) {
    Rule rule = brokenRule(problems);
    if (rule == null) {
      OptionalLong earliest =
          problems.stream().flatMapToLong(problem -> problem.earliest().stream()).min();
      return earliest.isPresent()
          ? new NotKeptException(
              earliest.getAsLong(),
              "A height that is needed is pruned. The earliest one kept is "
                  + earliest.getAsLong()
                  + ". "
                  + list(problems))
          : new UnreachableException("No node" + of + " answered. " + list(problems));
    }
    return new VerificationFailedException(
        rule,
        "Cannot verify. "
            + list(problems)
            + (rule == Rule.SAME_CHAIN && !list(problems).contains(Trust.ANOTHER_SHARD)
                ? " If the cluster was made anew, trust its new genesis file: quorate trust"
                    + " --genesis FILE --replace"
                : ""));
  }

  public static @Nullable Rule brokenRule(Collection<NodeProblem> problems) {
    return problems.stream()
        .sorted(Comparator.comparing(NodeProblem::passing))
        .flatMap(problem -> Stream.ofNullable(problem.rule()))
        .findFirst()
        .orElse(null);
  }

  /** Names every node, and gives each reason once. */
  public static String list(Collection<NodeProblem> problems) {
    Map<String, StringJoiner> nodes = new LinkedHashMap<>();
    problems.forEach(
        problem ->
            nodes
                .computeIfAbsent(problem.reason(), reason -> new StringJoiner(", "))
                .add(problem.node().toString()));
    return nodes.entrySet().stream()
        .map(entry -> entry.getValue() + ": " + entry.getKey())
        .collect(joining(" "));
  }
}
