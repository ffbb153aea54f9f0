package io.quorate.cli.admin;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.cli.common.ClientAction;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.evidence.state.ProvedState;
import io.quorate.operations.rules.RulesStatus;
import io.quorate.protocol.Release;
import io.quorate.protocol.Rules;
import io.quorate.protocol.state.Proposal;
import io.quorate.protocol.state.Upgrade;
import io.quorate.proxy.tree.TreeClient;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine;

@CommandLine.Command(
    name = "rules",
    description =
        "Show the version of the rules that the chain runs, with proof, and the newest that each"
            + " validator's release has.",
    subcommands = RulesUpgradeCommand.class,
    footer = {"  quorate rules", "  quorate rules upgrade"})
public final class RulesCommand extends ClientAction {
  @Override
  protected Exit run(Report report) {
    try (TreeClient tree = open()) {
      var all =
          tree.shards()
              .each(
                  tree.reader().isConfined()
                      ? List.of(tree.main().shard())
                      : tree.shards().numbers(),
                  number -> RulesStatus.of(tree.shards().get(number)));
      report.number(
          "RULES", all.values().stream().mapToInt(RulesStatus::inForce).min().orElseThrow());
      ArrayNode chains = report.json().put("verified", true).putArray("chains");
      all.values().forEach(status -> show(status, chains.addObject(), report));
      if (all.values().stream()
          .anyMatch(
              status ->
                  status.inForce() < Rules.NEWEST.version() && status.scheduled().isEmpty())) {
        report.text("NOTE", upgradeIsDue());
      }
      return report.ok();
    }
  }

  /** Returns what to tell the user of a chain that is not on the newest rules. */
  public static String upgradeIsDue() {
    return "An upgrade to rules "
        + Rules.NEWEST.version()
        + " is due. Once the nodes and the Judge run this release, an admin runs: quorate rules"
        + " upgrade";
  }

  private static void show(RulesStatus status, ObjectNode json, Report report) {
    ProvedState state = status.state();
    long since = state.chain().getRulesSince();
    json.put("rules", status.inForce())
        .put("since", since)
        .put("height", state.height())
        .put("proof", state.header().appHash().toString())
        .put("linearizable", status.fresh());
    if (state.shard() != 0) {
      json.put("shard", state.shard());
      report.line("SHARD", state.shard() + " is on rules " + status.inForce());
    }
    report.line("SINCE", since == 0 ? "the chain was founded" : "height " + since);
    status
        .scheduled()
        .ifPresent(
            upgrade -> {
              json.putObject("scheduled")
                  .put("rules", upgrade.rules())
                  .put("height", upgrade.height());
              report.line(
                  "SCHEDULED",
                  "rules "
                      + upgrade.rules()
                      + (upgrade.height() == 0 ? "" : " from height " + upgrade.height())
                      + ", once validators with more than 2/3 of the power have them");
            });
    for (Proposal proposal : status.proposed()) {
      json.withArrayProperty("pending").add(proposal.id().toString());
      report.line("PENDING", pending(proposal, state));
    }
    ArrayNode validators = json.putArray("validators");
    status.roster().set().keys().stream()
        .sorted(Comparator.comparing(status.roster()::nameOf))
        .forEach(
            key -> {
              ObjectNode one =
                  validators
                      .addObject()
                      .put("name", status.roster().nameOf(key))
                      .put("key", key.toString());
              Optional<Release> release = Optional.ofNullable(status.releases().get(key));
              release.ifPresent(
                  known -> one.put("release", known.name()).put("rules", known.newestRules()));
              report.line(
                  "VALIDATOR",
                  status.roster().nameOf(key)
                      + release
                          .map(known -> " runs " + known)
                          .orElse(" did not answer: it is down, or its release has only rules 1"));
            });
    report.line("HEIGHT", state.height() + (status.fresh() ? "" : " (a stale read)"));
    report.line("PROOF", state.header().appHash());
  }

  /** Returns a change that waits, with its id and its approvals. */
  static String pending(Proposal proposal, ProvedState state) {
    return proposal.id()
        + " "
        + proposal.approvers().size()
        + "/"
        + state.chain().getThreshold()
        + " "
        + Upgrade.describe(proposal.statement());
  }
}
