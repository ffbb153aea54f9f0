package io.quorate.cli.data;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.quorate.cli.common.ClientAction;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.chain.Moment;
import io.quorate.proxy.chain.ReadConsistency;
import io.quorate.proxy.output.Answers;
import io.quorate.proxy.shards.ConsistentCut;
import io.quorate.proxy.tree.TreeClient;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "diff",
    description =
        "List the values that were added, changed and removed between two states, with proof that"
            + " none is left out.",
    footer = {
      "  quorate diff ledger --from 120 --to 180",
      "  quorate diff ledger --from 2026-06-30T23:59:59Z --json"
    })
public final class DiffCommand extends ClientAction {
  @Parameters(
      arity = "0..1",
      paramLabel = "PREFIX",
      description = "Compare this key and all beneath it (default: /, the root).")
  String prefix = "/";

  @Option(
      names = "--from",
      required = true,
      order = 1,
      paramLabel = "WHEN",
      description = "The state after this block, or the last one at or before this time.")
  String from = "";

  @Option(
      names = "--to",
      order = 2,
      paramLabel = "WHEN",
      description = "The state to compare it with (default: the newest).")
  @Nullable String to;

  @Override
  protected Exit run(Report report) {
    KeyPath key = KeyPath.parse(prefix);
    ReadConsistency first = Moment.parse(from).consistency();
    ReadConsistency second = to == null ? ReadConsistency.NEWEST : Moment.parse(to).consistency();
    try (TreeClient tree = open()) {
      ConsistentCut before = tree.beneath(first, key);
      ConsistentCut after = tree.beneath(second, key);
      report.json().set("from", Answers.proved(before));
      before
          .states()
          .forEach(
              state ->
                  report.line(
                      "FROM", (state.shard() == 0 ? "" : state.shard() + ":") + state.height()));
      report.height(after);
      ArrayNode differences = report.json().putArray("differences");
      before
          .diff(after, key.subtree())
          .forEach(
              found -> {
                if (json) {
                  differences.add(Answers.difference(found));
                }
                report.item(
                    Answers.kindOf(found).toUpperCase(Locale.ROOT),
                    Report.word(found.key().toString())
                        + " "
                        + found.after().or(found::before).orElseThrow());
                found
                    .before()
                    .filter(old -> found.after().isPresent())
                    .ifPresent(old -> report.item("WAS", old));
              });
      report.proof(after);
      return report.ok();
    }
  }
}
