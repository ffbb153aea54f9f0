package io.quorate.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import io.quorate.protocol.Printable;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.KeyPath;
import io.quorate.proxy.Overview;
import io.quorate.proxy.Proxy;
import io.quorate.proxy.Snapshot;
import picocli.CommandLine;

@CommandLine.Command(
    name = "status",
    description = "Show each node's newest verified header, or what is wrong with the node.",
    footer = {"  quorate status", "  quorate status --node localhost:26257 --json"})
final class Status extends ClientAction {
  @Override
  Exit run(Report report) {
    try (Proxy proxy = connect()) {
      report.text("PROFILE", namedProfile().orElseGet(home()::currentProfile));
      report.text("CHAIN", Printable.of(proxy.light().profile().trust().chainId()));
      if (proxy.shard() != 0) {
        report.text(
            "NOTE",
            "This is shard "
                + proxy.shard()
                + " alone. 'quorate shards' shows all, and --shard N another.");
      }
      proxy.light().checkTrustingPeriod();
      ArrayNode nodes = report.json().putArray("nodes");
      for (JsonNode node : Overview.nodes(proxy)) {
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
      Snapshot state = proxy.read();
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
}
