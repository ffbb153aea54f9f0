package io.quorate.cli.common;

import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.UploadStatement;
import io.quorate.proxy.chain.UnknownOutcome;
import io.quorate.proxy.tree.TreeWriter;
import org.jspecify.annotations.Nullable;

/** Reports a write's id if the command is interrupted after sending it, as by Ctrl-C. */
final class Interruption implements AutoCloseable {
  private final Report report;
  private final Thread hook = new Thread(this::report);
  private @Nullable Envelope sent;
  private boolean over;

  Interruption(TreeWriter writer, Report report) {
    this.report = report;
    writer.onSending(this::note);
    Runtime.getRuntime().addShutdownHook(hook);
  }

  private synchronized void note(Envelope envelope) {
    if (over) {
      throw new IllegalStateException("The command was interrupted before its write was sent.");
    }
    // Giving a new directory its shard and uploading a part are steps on the way, and not the
    // user's write.
    if (envelope.commands().get(0).then().stream()
        .noneMatch(
            step -> step instanceof Statement.Home || step instanceof UploadStatement.Part)) {
      sent = envelope;
    }
  }

  private synchronized void report() {
    if (!over && sent != null) {
      CommandId id = UnknownOutcome.id(sent, 0);

      report.text("ID", id);
      Runtime.getRuntime()
          .halt(
              report.bad(
                      Exit.UNKNOWN,
                      "The command was interrupted, and the write's outcome is unknown. "
                          + UnknownOutcome.prospect(id))
                  .code);
    }
    over = true;
  }

  @Override
  public synchronized void close() {
    over = true;
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException ending) {
      // The hook runs, and finds nothing to report.
    }
  }
}
