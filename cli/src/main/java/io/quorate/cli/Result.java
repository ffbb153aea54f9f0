package io.quorate.cli;

import io.quorate.client.RejectedException;
import io.quorate.protocol.InputException;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.state.TxRecord;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Outcome;
import io.quorate.proxy.Proxy;
import io.quorate.proxy.Snapshot;
import picocli.CommandLine;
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

  @Override
  Exit answer(Report report) {
    CommandId id = CommandId.parse(text);
    try (Proxy proxy = connect()) {
      Snapshot snapshot = proxy.readSettled();
      Fate fate = snapshot.fate(id.envelope());
      report.text("ID", id);
      if (fate instanceof Fate.Ran ran) {
        return ran(id, ran.record(), snapshot, report);
      }
      report.proof(snapshot.header());
      return switch ((Fate.Missing) fate) {
        case NEVER ->
            missing(
                report,
                "never",
                Exit.ABSENT,
                "The write was never applied, and has expired. It is safe to repeat.");
        case NOT_YET ->
            missing(
                report,
                "not yet",
                Exit.UNKNOWN,
                "The write has not been applied by height "
                    + snapshot.height()
                    + ", but can be until the chain's time passes "
                    + id.envelope().expiresAt()
                    + ". Ask again after that.");
        case TOO_LONG_AGO ->
            missing(
                report,
                "too long ago",
                Exit.UNKNOWN,
                "The chain no longer keeps records of writes that old.");
      };
    }
  }

  private static Exit missing(Report report, String status, Exit exit, String reason) {
    report.text("STATUS", status);
    return report.bad(exit, reason);
  }

  private static Exit ran(CommandId id, TxRecord record, Snapshot snapshot, Report report) {
    if (id.index() >= record.outcomes().size()) {
      throw new InputException("That envelope has only %d command(s).", record.outcomes().size());
    }
    Outcome outcome = record.outcomes().get(id.index());
    Failure failure = outcome.failure();
    report.number("HEIGHT", record.height());
    report.text("TIME", record.time());
    report.text("SIGNER", record.signer());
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
