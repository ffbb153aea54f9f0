package io.quorate.cli.admin;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.ReadAction;
import io.quorate.cli.common.Report;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.PublicKey;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Deployed;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.tree.TreeClient;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "grants",
    description = {
      "List who may write where, and who may call which function, with proof that none is left"
          + " out.",
      "With shards it asks each, and names those that have a grant unless all do."
    },
    footer = {"  quorate grants", "  quorate grants teams/alice"})
public final class GrantsCommand extends ReadAction {
  @Parameters(
      arity = "0..1",
      paramLabel = "PREFIX",
      description = "Only the grants that allow a write at or beneath this key.")
  String prefix = "/";

  @Override
  protected Exit answer(Report report) {
    KeyPath asked = KeyPath.parse(prefix);
    if (prefix.matches("\\p{XDigit}{64}")) {
      progress(
          "That is taken as a key of the tree. To see what a public key or some code holds, search"
              + " the whole list for it.");
    }
    try (TreeClient tree = open()) {
      Collection<ProvedState> states = everyShard(tree, report);
      Map<Statement.Grant, List<Integer>> writes = holdersOf(states, ProvedState::grants);
      writes
          .keySet()
          .removeIf(
              grant ->
                  !asked.lineage().contains(grant.prefix())
                      && !grant.prefix().lineage().contains(asked));
      Map<PublicKey, String> code =
          states.stream()
              .flatMap(state -> state.functions().stream())
              .distinct()
              .collect(
                  toMap(
                      function -> Deployed.holder(function.code()),
                      Deployed::name,
                      (first, alias) -> first));
      ArrayNode grants = report.json().putArray("grants");
      writes.forEach(
          (grant, shards) -> {
            ObjectNode json =
                grants
                    .addObject()
                    .put("holder", grant.holder().toString())
                    .put("prefix", grant.prefix().toString());
            Optional<String> function = Optional.ofNullable(code.get(grant.holder()));
            function.ifPresent(name -> json.put("codeOf", name));
            String line = grant.holder() + " " + Report.word(grant.prefix().toString());
            report.item(
                "GRANT",
                line
                    + function.map(name -> " (the code of " + name + ")").orElse("")
                    + onShards(shards, states, json));
            report.raw(Bytes.utf8(line + "\n"));
          });
      ArrayNode calls = report.json().putArray("calls");
      holdersOf(asked.isRoot() ? states : List.of(), ProvedState::callGrants)
          .forEach(
              (grant, shards) -> {
                ObjectNode json =
                    calls
                        .addObject()
                        .put("holder", grant.holder().toString())
                        .put("function", grant.function());
                report.item(
                    "CALL",
                    grant.holder() + " " + grant.function() + onShards(shards, states, json));
                report.raw(Bytes.utf8(grant.holder() + " --call " + grant.function() + "\n"));
              });
      report.text(
          "WRITERS",
          states.iterator().next().chain().getOpen() ? "anyone, as the chain is open" : "by grant");
      report.proof(states);
      return report.ok();
    }
  }

  private static <T> Map<T, List<Integer>> holdersOf(
      Collection<ProvedState> states, Function<ProvedState, List<T>> grants) {
    Map<T, List<Integer>> shards = new LinkedHashMap<>();
    states.forEach(
        state ->
            grants
                .apply(state)
                .forEach(
                    grant ->
                        shards
                            .computeIfAbsent(grant, unused -> new ArrayList<>())
                            .add(state.shard())));
    return shards;
  }

  private static String onShards(
      List<Integer> having, Collection<ProvedState> all, ObjectNode json) {
    if (having.size() == all.size()) {
      return "";
    }
    having.forEach(json.putArray("onlyOnShards")::add);
    return " (only on shard " + having.stream().map(Object::toString).collect(joining(", ")) + ")";
  }
}
