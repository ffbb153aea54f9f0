package io.quorate.cli.common;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.state.Proposal;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.chain.ProvedWrite;
import java.util.List;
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
    long missing = written.command().missingApprovals(written.outcome());
    if (missing > 0) {
      return report.bad(
          Exit.UNFINISHED,
          "It has not taken effect yet. It will when "
              + missing
              + " more admin(s) have sent the same command, or: quorate admins approve "
              + new Proposal(written.command().then().get(0), List.of(), 0).id());
    }
    return absent.map(reason -> report.bad(Exit.ABSENT, reason)).orElseGet(report::ok);
  }
}
