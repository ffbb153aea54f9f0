package io.quorate.cli.cluster;

import io.quorate.cli.common.Action;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.cli.common.StandardOutput;
import io.quorate.operations.cluster.LocalCluster;
import io.quorate.operations.cluster.LocalJudge;
import io.quorate.operations.host.Logs;
import io.quorate.operations.node.AggregatorHome;
import io.quorate.operations.node.NodeHome;
import io.quorate.protocol.json.Json;
import io.quorate.proxy.Environment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "logs",
    description = "Print the end of each process's log.",
    footer = {"  quorate cluster logs", "  quorate cluster logs -f node1"})
final class ClusterLogsCommand extends Action {
  private static final Duration POLL = Duration.ofMillis(200);

  @Parameters(paramLabel = "NODE", description = "Only these nodes, 'judge' or 'directory'.")
  List<String> names = new ArrayList<>();

  @Option(
      names = {"-f", "--follow"},
      order = 1,
      description = "Go on printing new lines until interrupted.")
  boolean follow;

  @Option(
      names = {"-n", "--lines"},
      order = 2,
      paramLabel = "N",
      description = "How many lines of each log (default: 50).")
  int lines = 50;

  @Override
  protected Exit run(Report report) {
    Map<String, Logs> logs = new LinkedHashMap<>();
    LocalCluster cluster = cluster();
    LocalCluster.Parts parts = cluster.parts(names);
    if (parts.judge()) {
      logs.put(LocalJudge.NAME, new Logs(cluster.judge().daemon().log()));
    }
    cluster
        .directory()
        .filter(directory -> parts.directory())
        .ifPresent(
            directory -> logs.put(AggregatorHome.NAME, new Logs(directory.home().daemon().log())));
    for (NodeHome node : parts.nodes()) {
      Stream.of(node.app(), node.engine())
          .forEach(daemon -> logs.put(node.name() + " " + daemon.role(), new Logs(daemon.log())));
    }
    logs.forEach((source, log) -> print(source, log.lastLines(Math.max(0, lines))));
    if (follow) {
      StandardOutput.exitWithReader();
    }
    while (!context().out().checkError()
        && follow
        && Environment.SYSTEM.deadline(Duration.ofDays(1)).pause(POLL)) {
      logs.forEach((source, log) -> print(source, log.newLines()));
    }
    return Exit.DONE;
  }

  private void print(String source, List<String> found) {
    found.forEach(
        line ->
            context()
                .out()
                .println(
                    json
                        ? Json.object().put("source", source).put("line", line).toString()
                        : source + " | " + line));
  }
}
