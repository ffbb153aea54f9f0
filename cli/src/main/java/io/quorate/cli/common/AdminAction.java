package io.quorate.cli.common;

import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.state.Proposal;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.tree.TreeClient;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A statement that takes effect once enough admins have sent it. */
public abstract class AdminAction extends StatementAction {
  @Override
  protected Optional<String> show(Statement statement, Bytes yielded, Report report) {
    long missing = Long.parseLong(yielded.text());
    report.json().put("approvalsMissing", missing);
    report.line("INFO", missing == 0 ? statement : "Approved.");
    if (missing > 0) {
      report.json().put("pending", new Proposal(statement, List.of(), 0).id().toString());
    }
    return Optional.empty();
  }

  /** Asks the newest proved state what the statement must be. */
  protected <T> T lookUp(Function<ProvedState, T> question) {
    try (TreeClient tree = open()) {
      return question.apply(tree.main().read());
    }
  }
}
