package io.quorate.cli;

import io.quorate.client.RejectedException;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.state.TxRecord;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Outcome;
import io.quorate.proxy.Proxy;
import io.quorate.proxy.Receipts;
import io.quorate.proxy.Snapshot;
import io.quorate.proxy.shards.Tree;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "result",
    description = {
      "Prove what became of a write.",
      "Exit code: 0 applied, 1 rejected, 3 never applied, 6 not settled yet or too long ago."
    },
    footer = "  quorate result \"$(quorate tx a/b=10 | sed -n 's/^ID: //p')\"")
final class Result extends ValueAction {
  @Parameters(paramLabel = "ID", description = "What the write printed after 'ID:'.")
  String text = "";

  @Mixin ReceiptOption receipt = new ReceiptOption();

  @Override
  Exit answer(Report report) {
    receipt.check();
    CommandId id = CommandId.parse(text);
    try (Tree tree = open()) {
      Tree.Found found = tree.find(id.envelope());
      Snapshot snapshot = found.state();
      Fate fate = found.fate();
      Proxy proxy = tree.shards().get(snapshot.shard());
      report.text("ID", id);
      receipt.save(() -> Receipts.ofWrite(proxy, snapshot, id, null), report);
      if (fate instanceof Fate.Ran ran) {
        return ran(id, ran.record(), snapshot, report);
      }
      report.proof(snapshot.header());
      report.text("STATUS", ((Fate.Missing) fate).label());
      return switch ((Fate.Missing) fate) {
        case NEVER ->
            report.bad(
                Exit.ABSENT, "The write was never applied, and has expired. It is safe to repeat.");
        case NOT_YET ->
            report.bad(
                Exit.UNKNOWN,
                "The write has not been applied by height "
                    + snapshot.height()
                    + ", but can be until the chain's time passes "
                    + id.envelope().expiresAt()
                    + ". Ask again after that.");
        case TOO_LONG_AGO ->
            report.bad(Exit.UNKNOWN, "The chain no longer keeps records of writes that old.");
      };
    }
  }

  private static Exit ran(CommandId id, TxRecord record, Snapshot snapshot, Report report) {
    Outcome outcome = record.outcome(id);
    Failure failure = outcome.failure();
    report.number("HEIGHT", record.height());
    report.text("TIME", record.time());
    report.text("SIGNER", record.signer());
    report.functions(outcome);
    if (outcome.firstHeight() > 0) {
      report.text(
          "NOTE",
          "It repeated a request id that ran at height "
              + outcome.firstHeight()
              + ", and had no second effect.");
    }
    if (outcome.otherwise()) {
      report.text("BRANCH", "else");
    }
    if (!outcome.value().isEmpty()) {
      report.value("RESULT", outcome.value());
    }
    report.proof(snapshot.header());
    report.text("STATUS", failure == null ? "applied" : "rejected");
    if (failure != null) {
      throw new RejectedException(failure, failure.message());
    }
    return report.ok();
  }
}
