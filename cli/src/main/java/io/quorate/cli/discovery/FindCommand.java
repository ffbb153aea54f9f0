package io.quorate.cli.discovery;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.quorate.cli.common.Action;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.proxy.discovery.DiscoveryClient;
import io.quorate.proxy.discovery.SearchEnd;
import io.quorate.proxy.discovery.SearchTerm;
import io.quorate.proxy.profile.Profile;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.RpcCredentials;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "find",
    description = {
      "Search the node directory, and print each node as it is found.",
      "What nodes say of themselves is signed, and not proved."
    },
    footer = {
      "  quorate find 'chain=shard-2' 'diskSpace>10G' --limit 3",
      "  quorate find 'earliest<=120' --directory directory.example.org:26070"
    })
public final class FindCommand extends Action {
  @Parameters(
      paramLabel = "CONDITION",
      description = "NAME, NAME=VALUE, NAME!=VALUE or NAME>N (or >=, <, <=). A node must meet all.")
  List<String> conditions = new ArrayList<>();

  @Option(
      names = "--limit",
      order = 1,
      paramLabel = "N",
      description = "End after this many nodes (default: 100).")
  int limit = 100;

  @Option(
      names = "--directory",
      order = 2,
      split = ",",
      paramLabel = "ADDR",
      description = "The aggregators to ask in turn (default: the profile's).")
  List<String> aggregators = new ArrayList<>();

  @Option(
      names = "--profile",
      order = 3,
      paramLabel = "NAME",
      description = "Take the directory from this profile, not the current one.")
  @Nullable String profile;

  @Option(
      names = "--timeout",
      order = 4,
      paramLabel = "DURATION",
      description = "How long the search may go on, up to 60s (default: 10s).")
  @Nullable String timeout;

  @Override
  protected Exit run(Report report) {
    List<SearchTerm> terms = SearchTerm.parse(conditions);
    Optional<Profile> known = profileIfAny(profile);
    try (DiscoveryClient directory =
        new DiscoveryClient(
            aggregators.isEmpty()
                ? known.map(Profile::aggregators).orElse(List.of())
                : NodeAddress.parse(aggregators),
            known.map(Profile::credentials).orElse(RpcCredentials.NONE),
            environment())) {
      ArrayNode nodes = report.json().put("verified", false).putArray("nodes");
      SearchEnd ending =
          directory.find(
              terms,
              limit,
              timeout(timeout),
              announcement -> {
                nodes.add(announcement.summary());
                report.line(
                    "NODE",
                    announcement.node()
                        + announcement.records().stream()
                            .map(
                                attribute ->
                                    " " + attribute.name() + "=" + Report.word(attribute.value()))
                            .collect(joining()));
              });
      report.number("FOUND", nodes.size());
      report.json().put("end", ending.label());
      report.line("END", ending.label() + ". " + ending.words());
      return report.ok();
    }
  }
}
