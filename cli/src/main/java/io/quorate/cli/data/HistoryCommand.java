package io.quorate.cli.data;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.ReadAction;
import io.quorate.cli.common.Report;
import io.quorate.client.Change;
import io.quorate.client.History;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.output.Answers;
import io.quorate.proxy.tree.KeyHistory;
import io.quorate.proxy.tree.TreeClient;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "history",
    description =
        "List a key's changes, newest first, with proof that none is left out. If it never had a"
            + " value, the exit code is 3.",
    footer = {"  quorate history a/b", "  quorate history -r a --last 20 --json"})
public final class HistoryCommand extends ReadAction {
  private static final int BATCH = 100;

  @Parameters(paramLabel = "KEY", description = "A path such as a/b.")
  String path = "";

  @Option(
      names = {"-r", "--recursive"},
      order = 1,
      description = "Also list the changes beneath the key.")
  boolean recursive;

  @Option(names = "--last", order = 2, paramLabel = "N", description = "List only the newest N.")
  int last = Integer.MAX_VALUE;

  @Override
  protected Exit answer(Report report) {
    KeyPath key = KeyPath.parse(path);
    if (raw) {
      throw new InputException("A history has no bare form. Use --json.");
    }
    try (TreeClient tree = open()) {
      KeyHistory history = tree.history(consistency(), key, recursive);
      ProvedState newest = history.upTo();
      report.number("HEIGHT", newest.height());
      ArrayNode changes = report.json().putArray("changes");
      int left = last;
      History part = history.newest(Math.min(left, BATCH));
      while (true) {
        for (Change change : part.changes().subList(0, Math.min(left, part.changes().size()))) {
          left--;
          if (json) {
            changes.add(Answers.change(change));
          }
          report.item("CHANGE", line(change));
        }
        Optional<History> earlier =
            left == 0 ? Optional.empty() : history.before(part, Math.min(left, BATCH));
        if (earlier.isEmpty()) {
          break;
        }
        part = earlier.get();
      }
      if (part.beforeTrust()) {
        report.text(
            "NOTE",
            "There may be changes at or below height "
                + part.earlierHeight()
                + ", which is before this profile's trust begins.");
      }
      report.proof(newest.header());
      return left < last || part.beforeTrust()
          ? report.ok()
          : report.bad(
              Exit.ABSENT,
              Printable.word(key.toString())
                  + " is proved never to have had a value"
                  + (recursive ? "." : ". For the keys beneath it, add -r."));
    }
  }

  /** The value comes last, as only it can have spaces. */
  static String line(Change change) {
    return (change.shard() == 0 ? "" : change.shard() + ":")
        + change.height()
        + " "
        + change.time()
        + " "
        + change.signer().orElse("plain-text")
        + (change.value().isPresent() ? " put " : " del ")
        + Report.word(change.key())
        + change.value().map(value -> " " + value).orElse("");
  }
}
