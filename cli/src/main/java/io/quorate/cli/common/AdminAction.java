package io.quorate.cli.common;

import static java.util.stream.Collectors.joining;

import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.state.Proposal;
import io.quorate.protocol.state.Upgrade;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.runtime.Futures;
import io.quorate.proxy.tree.RightsInEffect;
import io.quorate.proxy.tree.TreeClient;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** A statement that takes effect once enough admins have sent it. */
public abstract class AdminAction extends StatementAction {
  @Override
  protected Optional<String> show(Statement statement, Bytes yielded, Report report) {
    long missing = Long.parseLong(yielded.text());
    report.json().put("approvalsMissing", missing);
    report.line("INFO", missing == 0 ? Upgrade.describe(statement) : "Your approval is recorded.");
    if (missing > 0) {
      report.json().put("pending", new Proposal(statement, List.of(), 0).id().toString());
    }
    return Optional.empty();
  }

  /**
   * A change that was sent to every shard is in effect if none has failed. One that was kept to one
   * shard is not, until the others have it too.
   */
  @Override
  protected Optional<String> unfinished(Statement statement, ProvedWrite written) {
    long missing = written.command().missingApprovals(written.outcome());
    if (missing > 0) {
      return Optional.of(
          "It has not taken effect"
              + (written.shard() == 0 ? "" : " on shard " + written.shard())
              + " yet. It will when "
              + missing
              + " more admin(s) have sent the same command, or: quorate admins approve "
              + new Proposal(statement, List.of(), 0).id());
    }
    if (shard == null || !(statement instanceof Statement.Admin change)) {
      return Optional.empty();
    }
    try (TreeClient tree = open()) {
      return Optional.of(RightsInEffect.missingOn(tree, change))
          .filter(shards -> !shards.isEmpty())
          .map(
              shards ->
                  "It is in effect on shard "
                      + shard
                      + ", but is not proved to be on shard "
                      + shards.stream().map(Object::toString).collect(joining(", "))
                      + ". Run it without --shard to finish it.");
    }
  }

  /** Asks the newest proved state what the statement must be. */
  protected <T> T lookUp(Function<ProvedState, T> question) {
    try (TreeClient tree = open()) {
      return question.apply(tree.main().read());
    }
  }

  /** Asks every shard that answers, or the chosen one, about what they all keep a copy of. */
  protected <T> List<T> lookUpEverywhere(Function<ProvedState, List<T>> question) {
    try (TreeClient tree = open()) {
      List<Integer> others =
          tree.reader().isConfined()
              ? List.of()
              : tree.shards().numbers().stream()
                  .filter(number -> number != tree.main().shard())
                  .toList();
      return Stream.concat(
              question.apply(tree.main().read()).stream(),
              tree
                  .shards()
                  .attemptEach(others, number -> question.apply(tree.shards().get(number).read()))
                  .values()
                  .stream()
                  .flatMap(answer -> Futures.result(answer).stream())
                  .flatMap(List::stream))
          .toList();
    }
  }
}
