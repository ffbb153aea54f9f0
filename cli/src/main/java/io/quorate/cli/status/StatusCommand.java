package io.quorate.cli.status;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import io.quorate.cli.admin.RulesCommand;
import io.quorate.cli.common.ClientAction;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Printable;
import io.quorate.protocol.Rules;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Trust;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.Upgrade;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.output.Overview;
import io.quorate.proxy.tree.TreeClient;
import picocli.CommandLine;

@CommandLine.Command(
    name = "status",
    description = "Show each node's newest verified header, or what is wrong with the node.",
    footer = {"  quorate status", "  quorate status --node localhost:26257 --json"})
public final class StatusCommand extends ClientAction {
  @Override
  protected Exit run(Report report) {
    try (TreeClient tree = open()) {
      ChainClient chain = tree.main();
      report.text("PROFILE", namedProfile().orElseGet(home()::currentProfile));
      report.text("CHAIN", Printable.of(chain.light().profile().trust().chainId()));
      report.text("FINGERPRINT", Trust.fingerprint(tree.trustOnDisk()));
      if (chain.shard() != 0) {
        report.text(
            "NOTE",
            "This is shard "
                + chain.shard()
                + " alone. 'quorate shards' and 'quorate rules' show all, and --shard N another.");
      }
      chain.light().checkTrustingPeriod();
      ArrayNode nodes = report.json().putArray("nodes");
      for (JsonNode node : Overview.nodes(chain)) {
        nodes.add(node);
        report.line(
            "NODE",
            node.path("address").asText()
                + (node.has("error")
                    ? " failed. " + node.path("error").asText()
                    : " proves height "
                        + node.path("height")
                        + ", signed "
                        + node.path("ageSeconds")
                        + " s ago"));
      }
      // This comes first, as nodes of the first release cannot serve the linearizable read.
      showRules(chain.readSettled(), report);
      ProvedState state = chain.read();
      VerifiedHeader header = state.header();
      report.number("HEIGHT", state.height());
      report.text("HEADER", header.height() + " " + header.hash());
      report
          .json()
          .putObject("header")
          .put("height", header.height())
          .put("hash", header.hash().toString())
          .put("time", header.time().toString());

      report.number("VALIDATORS", header.validators().members().size());
      report.text("WRITERS", state.chain().getOpen() ? "anyone" : "by grant");
      report.number("VALUES", state.entry(KeyPath.ROOT).beneath().valued());

      report.proof(header);
      return report.ok();
    }
  }

  private static void showRules(ProvedState state, Report report) {
    int rules = state.chain().getRules();
    report.number("RULES", rules);
    if (rules < Rules.NEWEST.version()) {
      report.text(
          "UPGRADE",
          Upgrade.scheduledIn(state.trie()).isPresent()
              ? "An upgrade is scheduled. 'quorate rules' shows what it waits for."
              : RulesCommand.upgradeIsDue());
    }
  }
}
