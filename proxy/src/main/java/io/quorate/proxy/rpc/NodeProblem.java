package io.quorate.proxy.rpc;

import static java.util.stream.Collectors.joining;

import io.quorate.protocol.InputException;
import io.quorate.protocol.OutdatedReleaseException;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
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
  NodeProblem(NodeAddress node, @Nullable Rule rule, boolean passing, String reason) {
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
    if (e instanceof InputException && !(e instanceof OutdatedReleaseException)) {
      return new NodeProblem(node, Rule.WELL_FORMED, false, "Its reply is malformed: " + reason);
    }
    throw e;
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
