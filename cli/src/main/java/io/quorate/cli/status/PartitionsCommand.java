package io.quorate.cli.status;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.cli.common.ClientAction;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.client.QuorateException;
import io.quorate.machine.Lanes;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.rpc.EngineRpc;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.tree.TreeClient;
import java.util.Locale;
import picocli.CommandLine;

@CommandLine.Command(
    name = "partitions",
    description =
        "Show how each node spreads commands over its lanes, which are the threads that run them."
            + " This is the node's own word, and is not verified.",
    footer = {"  quorate partitions", "  quorate partitions --node localhost:26257 --json"})
public final class PartitionsCommand extends ClientAction {
  @Override
  protected Exit run(Report report) {
    try (TreeClient tree = open()) {
      ChainClient chain = tree.main();
      ArrayNode nodes = report.json().put("verified", false).putArray("nodes");
      boolean answered = false;
      for (NodeAddress node : chain.nodes().addresses()) {
        ObjectNode json = nodes.addObject().put("address", node.toString());
        try {
          QueryWire.Lanes lanes = chain.nodes().askOnly(node, EngineRpc::lanes);
          int count = lanes.getTotal().getLoadsCount();
          json.put("lanes", count)
              .put("checkpoints", lanes.getCheckpoints())
              .put("keys", lanes.getKeys());
          report.line(
              "NODE",
              node
                  + " has "
                  + count
                  + " lane(s), and "
                  + lanes.getKeys()
                  + " key(s) placed after "
                  + lanes.getCheckpoints()
                  + " checkpoint(s)");
          report.line("TOTAL", show(lanes.getTotal(), json.putObject("total")));
          report.line("LAST", show(lanes.getLast(), json.putObject("last")));
          answered = true;
        } catch (QuorateException e) {
          json.put("error", e.getMessage());
          report.line("NODE", node + " failed. " + e.getMessage());
        }
      }
      report.line(
          "NOTE",
          "TOTAL is since the node started, and LAST between its last two checkpoints. Neither is"
              + " verified.");
      return answered
          ? report.ok()
          : report.bad(
              Exit.UNREACHABLE,
              "No node answered. 'quorate status' shows what is wrong with each.");
    }
  }

  private static String show(QueryWire.Lanes.Period period, ObjectNode json) {
    period.getLoadsList().forEach(json.putArray("loads")::add);
    json.put("commands", period.getCommands())
        .put("crossing", period.getCrossing())
        .put("wide", period.getWide())
        .put("parallel", period.getParallel())
        .put("repredicted", period.getRepredicted())
        .put("spoiled", period.getSpoiled());
    return String.format(
        Locale.ROOT,
        "loads %s; %d command(s), %.1f%% cross-border, %d run in parallel, %d re-predicted",
        period.getLoadsList().stream()
            .limit(Lanes.MOST)
            .map(Object::toString)
            .collect(joining(" ")),
        period.getCommands(),
        100.0 * period.getCrossing() / Math.max(1, period.getCommands()),
        period.getParallel(),
        period.getRepredicted());
  }
}
