package io.quorate.cli.data;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.ReadAction;
import io.quorate.cli.common.ReceiptOption;
import io.quorate.cli.common.Report;
import io.quorate.client.Change;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.chain.Moment;
import io.quorate.proxy.chain.ReadConsistency;
import io.quorate.proxy.output.Answers;
import io.quorate.proxy.tree.HistoryRequest;
import io.quorate.proxy.tree.KeyHistory;
import io.quorate.proxy.tree.TreeClient;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "history",
    description =
        "List a key's changes, newest first, with proof that none is left out. If there were none,"
            + " the exit code is 3.",
    footer = {
      "  quorate history a/b",
      "  quorate history -r a --last 20 --json",
      "  quorate history -r ledger --since 2026-06-01T00:00Z --until 2026-06-30T23:59:59Z --receipt"
          + " june.json"
    })
public final class HistoryCommand extends ReadAction {

  @Parameters(paramLabel = "KEY", description = "A path such as a/b.")
  String path = "";

  @Option(
      names = {"-r", "--recursive"},
      order = 1,
      description = "Also list the changes beneath the key.")
  boolean recursive;

  @Option(names = "--last", order = 2, paramLabel = "N", description = "List only the newest N.")
  int last = Integer.MAX_VALUE;

  @Option(
      names = "--since",
      order = 3,
      paramLabel = "WHEN",
      description = "List only the changes at or after this time or height.")
  @Nullable String since;

  @Option(
      names = "--until",
      order = 4,
      paramLabel = "WHEN",
      description = "List only the changes at or before this time or height.")
  @Nullable String until;

  @Mixin ReceiptOption receipt = new ReceiptOption();

  @Override
  protected Exit answer(Report report) {
    if (raw) {
      throw new InputException(
          "history does not take --raw. For output that a program can read, use --json.");
    }
    if (until != null && isPast()) {
      throw new InputException("Choose one of --until, --height and --at.");
    }
    receipt.check();
    HistoryRequest request =
        HistoryRequest.of(KeyPath.parse(path), recursive)
            .since(Optional.ofNullable(since).map(Moment::parse))
            .limited(last);
    ReadConsistency upTo = until == null ? consistency() : Moment.parse(until).consistency();
    try (TreeClient tree = open()) {
      KeyHistory history = tree.history(receipt.provable(upTo), request);
      report.height(history.upTo());
      ArrayNode changes = report.json().putArray("changes");
      AtomicBoolean any = new AtomicBoolean();
      KeyHistory.Walk walk =
          history.walk(
              change -> {
                any.set(true);
                if (json) {
                  changes.add(Answers.change(change));
                }
                report.item("CHANGE", line(change));
                return true;
              });
      if (walk.beforeTrust()) {
        report.text(
            "NOTE",
            "There may be changes at or below height "
                + walk.rest().height()
                + ", which is before this profile's trust begins.");
      }
      if (walk.endsAtMove()) {
        report.text(
            "NOTE",
            "The key came from shard "
                + walk.rest().shard()
                + ", whose heights are its own. For its changes there, give --since a time.");
      }
      receipt.save(walk::receipt, report);
      report.proof(history.upTo().header());
      return any.get() || walk.beforeTrust() || walk.endsAtMove()
          ? report.ok()
          : report.bad(
              Exit.ABSENT,
              Printable.word(request.key().toString())
                  + (since != null
                      ? " is proved not to have changed in that time"
                      : upTo.past()
                          ? " is proved to have had no value until then"
                          : " is proved never to have had a value")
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
