package io.quorate.cli.admin;

import static java.util.Objects.requireNonNullElse;

import io.quorate.cli.common.ClientAction;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.evidence.state.ProvedState;
import io.quorate.operations.rules.RulesStatus;
import io.quorate.operations.rules.RulesUpgrade;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Rules;
import io.quorate.protocol.state.Proposal;
import io.quorate.protocol.state.Upgrade;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.tree.TreeClient;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "upgrade",
    description = {
      "As an admin, have the chain go on to the next version of the rules. With shards, each that"
          + " needs it does.",
      "The rules begin once validators with more than 2/3 of the power run a release that has them."
          + " Older nodes then stop."
    },
    footer = {
      "  quorate rules upgrade",
      "  quorate rules upgrade --height 250000",
      "  quorate rules upgrade --cancel"
    })
final class RulesUpgradeCommand extends ClientAction {
  @Option(
      names = "--height",
      order = 1,
      paramLabel = "H",
      description =
          "Begin no earlier than at this height (default: as soon as the validators are ready).")
  @Nullable Long height;

  @Option(
      names = "--force",
      order = 2,
      description = "Order it even though too few validators, or the Judge, are ready now.")
  boolean force;

  @Option(
      names = "--cancel",
      order = 3,
      description = "Take back an order whose rules have not begun.")
  boolean cancel;

  @Option(
      names = "--key",
      order = 20,
      paramLabel = "NAME",
      description = "Sign with this key (default: the profile's, or your only one).")
  @Nullable String key;

  @Override
  protected Exit run(Report report) {
    try (TreeClient tree = open(key)) {
      List<Integer> shards =
          tree.reader().isConfined() ? List.of(tree.main().shard()) : tree.shards().numbers();
      if (height != null && (cancel || shards.size() > 1)) {
        throw new InputException(
            cancel
                ? "Choose one of --height and --cancel."
                : "Heights are each shard's own, so --height needs --shard.");
      }
      Map<RulesUpgrade, RulesStatus> chains = new LinkedHashMap<>();
      tree.shards()
          .each(shards, number -> RulesStatus.of(tree.shards().get(number)))
          .forEach(
              (number, status) ->
                  chains.put(new RulesUpgrade(tree.shards().get(number), tree.key()), status));
      chains.forEach(this::check);
      List<String> open = new ArrayList<>();
      int lowest = Integer.MAX_VALUE;
      for (var chain : chains.entrySet()) {
        ProvedState state =
            cancel
                ? cancel(chain.getKey(), chain.getValue(), open, report)
                : order(chain.getKey(), chain.getValue(), open, report);
        lowest = Math.min(lowest, state.chain().getRules());
        report.proof(state.header());
      }
      report.number("RULES", lowest);
      return open.isEmpty() ? report.ok() : report.bad(Exit.UNFINISHED, String.join(" ", open));
    }
  }

  /** Nothing is sent to any shard unless all are ready. */
  private void check(RulesUpgrade upgrade, RulesStatus status) {
    if (cancel || status.inForce() == Rules.NEWEST.version()) {
      return;
    }
    if (height != null && height <= status.state().height()) {
      throw new InputException(
          "The chain is at height %d already. Give a later --height, or none.",
          status.state().height());
    }
    status
        .scheduled()
        .filter(other -> other.height() != requireNonNullElse(height, 0L))
        .ifPresent(
            other -> {
              throw new InputException(
                  "An upgrade is scheduled already, for %s. To change that, first run 'quorate"
                      + " rules upgrade --cancel'.",
                  other.height() == 0
                      ? "as soon as the validators are ready"
                      : "height " + other.height());
            });
    if (!force) {
      upgrade.checkReady(status, status.inForce() + 1);
    }
  }

  private ProvedState order(
      RulesUpgrade upgrade, RulesStatus status, List<String> open, Report report) {
    if (status.inForce() == Rules.NEWEST.version()) {
      report.line("INFO", subject(status) + " is on the newest rules already.");
      return status.state();
    }
    Upgrade order = new Upgrade(status.inForce() + 1, requireNonNullElse(height, 0L));
    List<String> unready = status.unready(order.rules());
    if (!approved(upgrade, order.order(), status, open)) {
      return upgrade.chain().readSettled();
    }
    if (!unready.isEmpty()) {
      report.line(
          "NOTE",
          "These validators did not say that they have rules "
              + order.rules()
              + ". Without them, a node stops when they begin: "
              + String.join(", ", unready));
    }
    ProvedState state =
        height == null && status.hasQuorumFor(order.rules())
            ? upgrade.await(order.rules())
            : upgrade.chain().readSettled();
    if (state.chain().getRules() >= order.rules()) {
      report.line(
          "INFO",
          subject(status)
              + " runs rules "
              + order.rules()
              + " from height "
              + state.chain().getRulesSince()
              + ".");
    } else if (height != null) {
      report.line(
          "INFO",
          subject(status)
              + " will run rules "
              + order.rules()
              + " from height "
              + height
              + ", if its validators are ready.");
    } else {
      open.add(
          subject(status)
              + " has the order. Its new rules begin once enough validators are ready, which"
              + " 'quorate rules' shows.");
    }
    return state;
  }

  private static ProvedState cancel(
      RulesUpgrade upgrade, RulesStatus status, List<String> open, Report report) {
    List<Upgrade> orders = Upgrade.allIn(status.state().trie());
    if (orders.isEmpty()) {
      report.line("INFO", subject(status) + " has no upgrade scheduled.");
    }
    status
        .proposed()
        .forEach(
            proposal ->
                open.add(
                    subject(status)
                        + " has an order that waits for approvals. Each admin who gave one takes it"
                        + " back with: quorate admins withdraw "
                        + proposal.id()));
    for (Upgrade order : orders) {
      if (approved(upgrade, order.cancellation(), status, open)) {
        report.line("INFO", subject(status) + " will not go on to rules " + order.rules() + ".");
      }
    }
    return upgrade.chain().readSettled();
  }

  private static boolean approved(
      RulesUpgrade upgrade, Statement.Admin statement, RulesStatus status, List<String> open) {
    long missing = upgrade.approve(statement);
    if (missing > 0) {
      open.add(
          subject(status)
              + " needs "
              + missing
              + " more admin(s) to run the same command, or: quorate admins approve "
              + new Proposal(statement, List.of(), 0).id());
    }
    return missing == 0;
  }

  private static String subject(RulesStatus status) {
    return status.state().shard() == 0 ? "The chain" : "Shard " + status.state().shard();
  }
}
