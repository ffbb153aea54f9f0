package io.quorate.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.Printable;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.KeyPath;
import io.quorate.proxy.Problem;
import io.quorate.proxy.Proxy;
import io.quorate.proxy.Snapshot;
import io.quorate.proxy.rpc.NodeAddress;
import java.time.Duration;
import picocli.CommandLine;

@CommandLine.Command(
    name = "status",
    description = "Show each node's newest verified header, or what is wrong with the node.",
    footer = {"  quorate status", "  quorate status --node localhost:26257 --json"})
final class Status extends ClientAction {
  @Override
  Exit run(Report report) {
    try (Proxy proxy = connect()) {
      report.text("PROFILE", namedProfile().orElseGet(home::currentProfile));
      report.text("CHAIN", Printable.of(proxy.light().profile().trust().chainId()));
      proxy.light().checkTrustingPeriod();
      ArrayNode nodes = report.json().putArray("nodes");
      proxy
          .nodes()
          .addresses()
          .forEach(
              node -> show(proxy, node, nodes.addObject().put("address", node.toString()), report));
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

  private static void show(Proxy proxy, NodeAddress node, ObjectNode json, Report report) {
    try {
      VerifiedHeader header =
          proxy.light().newest(proxy.nodes().rpc(node, proxy.nodes().newDeadline()));
      long age = Duration.between(header.time(), proxy.settings().clock().instant()).toSeconds();
      json.put("height", header.stateHeight()).put("ageSeconds", age);
      report.line(
          "NODE", node + " proves height " + header.stateHeight() + ", signed " + age + " s ago");
    } catch (RuntimeException e) {
      String reason = Problem.of(node, e).reason();
      json.put("error", reason);
      report.line("NODE", node + " failed. " + reason);
    }
  }
}
