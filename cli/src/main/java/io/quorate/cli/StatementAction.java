package io.quorate.cli;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.Written;
import java.util.Optional;

/** A write of one statement. */
abstract class StatementAction extends WriteAction {
  abstract Statement statement();

  /** Reports what an applied statement yielded, or returns why there is nothing to report. */
  abstract Optional<String> show(Statement statement, Bytes yielded, Report report);

  @Override
  Command command() {
    return Command.of(statement());
  }

  @Override
  final Exit show(Written written, Report report) {
    if (written.outcome().otherwise()) {
      report.proof(written.provedBy());
      return report.bad(Exit.REJECTED, "The condition did not hold, so nothing was written.");
    }
    Optional<String> absent =
        show(written.command().then().get(0), written.outcome().value(), report);
    report.proof(written.provedBy());
    return absent.map(reason -> report.bad(Exit.ABSENT, reason)).orElseGet(report::ok);
  }
}
