package io.quorate.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.quorate.proxy.Settings;
import io.quorate.proxy.directory.DirectoryClient;
import io.quorate.proxy.directory.Ending;
import io.quorate.proxy.directory.Term;
import io.quorate.proxy.files.Profile;
import io.quorate.proxy.rpc.NodeAddress;
import io.quorate.proxy.rpc.Pass;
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
      "Search the directory for nodes, and print each as it is found.",
      "What nodes say of themselves is signed, and not proved."
    },
    footer = {
      "  quorate find 'chain=shard-2' 'diskSpace>10G' --limit 3",
      "  quorate find 'earliest<=120' --directory directory.example.org:26070"
    })
final class Find extends Action {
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
      paramLabel = "TIME",
      description = "How long the search may go on, up to 60s (default: 10s).")
  @Nullable String timeout;

  @Override
  Exit run(Report report) {
    List<Term> terms = Term.parse(conditions);
    Optional<Profile> known = ClientAction.profileIfAny(profile);
    try (DirectoryClient directory =
        new DirectoryClient(
            aggregators.isEmpty()
                ? known.map(Profile::directory).orElse(List.of())
                : NodeAddress.parse(aggregators),
            known.map(Profile::pass).orElse(Pass.NONE))) {
      ArrayNode nodes = report.json().put("verified", false).putArray("nodes");
      Ending ending =
          directory.find(
              terms,
              limit,
              ClientAction.setting(timeout, "TIMEOUT")
                  .map(Durations::parse)
                  .orElse(Settings.DEFAULT.timeout()),
              card -> {
                nodes.add(card.summary());
                report.line(
                    "NODE",
                    card.node()
                        + card.records().stream()
                            .map(fact -> " " + fact.name() + "=" + Report.word(fact.value()))
                            .collect(joining()));
              });
      report.number("FOUND", nodes.size());
      report.json().put("end", ending.label());
      report.line("END", ending.label() + ". " + ending.words());
      return report.ok();
    }
  }
}
