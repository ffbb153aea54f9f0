package io.quorate.cli.common;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.chain.ProvedWrite;
import java.util.Optional;

/** A write of one statement. */
public abstract class StatementAction extends WriteAction {
  protected abstract Statement statement();

  /** Reports what an applied statement yielded, or returns why there is nothing to report. */
  protected abstract Optional<String> show(Statement statement, Bytes yielded, Report report);

  @Override
  protected Command command() {
    return Command.of(statement());
  }

  @Override
  protected final Exit show(ProvedWrite written, Report report) {
    if (written.outcome().otherwise()) {
      report.proof(written.provedBy());
      return report.bad(Exit.REJECTED, "The condition did not hold, so nothing was written.");
    }
    Optional<String> absent =
        show(written.command().then().get(0), written.outcome().value(), report);
    report.proof(written.provedBy());
    return unfinished(written.command().then().get(0), written)
        .map(reason -> report.bad(Exit.UNFINISHED, reason))
        .or(() -> absent.map(reason -> report.bad(Exit.ABSENT, reason)))
        .orElseGet(report::ok);
  }

  /** Returns what is still needed, if an applied statement is not in effect yet. */
  protected Optional<String> unfinished(Statement statement, ProvedWrite written) {
    return Optional.empty();
  }
}
