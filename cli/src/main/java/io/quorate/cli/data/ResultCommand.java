package io.quorate.cli.data;

import io.quorate.cli.common.Exit;
import io.quorate.cli.common.ReceiptOption;
import io.quorate.cli.common.Report;
import io.quorate.cli.common.ValueAction;
import io.quorate.client.RejectedException;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.state.TxRecord;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Outcome;
import io.quorate.proxy.tree.TreeClient;
import io.quorate.proxy.tree.WriteStatus;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "result",
    description = {
      "Prove what became of a write.",
      "Exit code: 0 applied, 1 rejected, 3 never applied, 6 not settled yet or too long ago, 7 an"
          + " admin's change that needed more approvals."
    },
    footer = "  quorate result \"$(quorate tx a/b=10 | sed -n 's/^ID: //p')\"")
public final class ResultCommand extends ValueAction {
  @Parameters(paramLabel = "ID", description = "What the write printed after 'ID:'.")
  String text = "";

  @Mixin ReceiptOption receipt = new ReceiptOption();

  @Override
  protected Exit answer(Report report) {
    receipt.check();

    try (TreeClient tree = open()) {
      WriteStatus status = tree.status(text);
      report.text("ID", status.id());
      receipt.save(status::receipt, report);
      if (status.fate() instanceof Fate.Ran ran) {
        return ran(status, ran.record(), report);
      }
      report.proof(status.state().header());
      report.text("STATUS", ((Fate.Missing) status.fate()).label());
      return report.bad(
          status.fate() == Fate.Missing.NEVER ? Exit.ABSENT : Exit.UNKNOWN, status.absence());
    }
  }

  private static Exit ran(WriteStatus status, TxRecord record, Report report) {
    Outcome outcome = status.outcome();
    Failure failure = outcome.failure();
    long missing = status.missingApprovals();
    report.number("HEIGHT", status.height());
    report.text("TIME", record.time());
    report.text("SIGNER", record.signer());
    report.functions(outcome);
    if (outcome.firstHeight() > 0) {
      report.text(
          "NOTE",
          "It repeated a request id that ran at height "
              + status.height()
              + ", and had no second effect. TIME is that of the repeat, at height "
              + record.height()
              + ".");
    }
    if (outcome.otherwise()) {
      report.text("BRANCH", "else");
    }
    if (!outcome.value().isEmpty()) {
      report.value("RESULT", outcome.value());
    }
    report.proof(status.state().header());
    report.text(
        "STATUS",
        failure != null || outcome.isSkipped() ? "rejected" : missing > 0 ? "approved" : "applied");
    if (failure != null) {
      throw new RejectedException(failure, failure.message());
    }
    if (outcome.isSkipped()) {
      return report.bad(Exit.REJECTED, "A condition did not hold, so nothing was changed.");
    }
    return missing == 0
        ? report.ok()
        : report.bad(
            Exit.UNFINISHED,
            "It counted as one approval, and the change then needed "
                + missing
                + " more. 'quorate admins pending' shows whether it still waits.");
  }
}
