package io.quorate.cli.data;

import io.quorate.cli.common.CallOptions;
import io.quorate.cli.common.Exit;
import io.quorate.cli.common.Report;
import io.quorate.cli.common.StatementAction;
import io.quorate.client.OutcomeUnknownException;
import io.quorate.client.QuorateException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.json.Json;
import io.quorate.protocol.state.TxRecord;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.KeyAccess;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.TypedText;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.tree.TreeClient;
import io.quorate.proxy.tree.TreeWriter;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A write that first hears the node's own, unproved word of its result. */
public abstract class TextAction extends StatementAction {
  /** These commands are sent once, so their fuel cannot be raised after a shortage. */
  private static final long DEFAULT_FUEL = 8_000_000;

  @Parameters(paramLabel = "TEXT", description = "KEY=TEXT, or a call.")
  String text = "";

  @Mixin CallOptions calls = new CallOptions();

  @Override
  protected final Statement statement() {
    return TypedText.statement(text);
  }

  @Override
  protected final Optional<String> show(Statement statement, Bytes yielded, Report report) {
    report.value(label(), statement.shown(yielded));
    return Optional.empty();
  }

  @Override
  protected final Exit answer(Report report) {
    Statement statement = statement();
    Command command = withOptions(calls.applyTo(Command.of(statement).withFuel(DEFAULT_FUEL)));
    return send(tree -> follow(tree, tree.writer().send(command), statement, report));
  }

  abstract String label();

  abstract Exit follow(TreeClient tree, TreeWriter.Sent sent, Statement statement, Report report);

  private static Bytes claimed(TxRecord unverifiedRecord, CommandId id, Report report) {
    report.json().put("verified", false);
    locate(unverifiedRecord, id, report);
    return unverifiedRecord.outcomes().get(0).value();
  }

  @CommandLine.Command(
      name = "tx",
      description =
          "Send a write and wait for its block only. The result is one node's word, and is not"
              + " verified.",
      footer = "  quorate tx a/b=10")
  public static final class Tx extends TextAction {
    @Override
    String label() {
      return "INFO";
    }

    @Override
    protected Command withOptions(Command command) {
      if (receipt.file != null) {
        throw new InputException(
            "tx proves nothing, so it has no receipt. Use put, run or txverify.");
      }
      return super.withOptions(command);
    }

    @Override
    Exit follow(TreeClient tree, TreeWriter.Sent sent, Statement statement, Report report) {
      report.json().put("verified", false);
      show(
          statement,
          sent.unverifiedRecord()
              .map(record -> claimed(record, sent.id(), report))
              .orElseGet(() -> located(tree, sent.outcome().get(), report).outcome().value()),
          report);
      String note =
          "INFO is tentative: no proof of it is shown. Verify it with: quorate result " + sent.id();
      report.text("NOTE", note);
      if (raw) {
        progress(note);
      }
      return report.ok();
    }
  }

  @CommandLine.Command(
      name = "txverify",
      description =
          "Send a write, verify its result, find it in its signed block, and prove the key's value"
              + " there.",
      footer = "  quorate txverify 'a/f=factorial(a/b)'")
  public static final class TxVerify extends TextAction {
    @Override
    String label() {
      return "RESULT";
    }

    @Override
    Exit follow(TreeClient tree, TreeWriter.Sent sent, Statement statement, Report report) {
      ProvedWrite written;
      try {
        written = sent.outcome().get();
      } catch (OutcomeUnknownException e) {
        Bytes tentative =
            statement.shown(
                claimed(sent.unverifiedRecord().orElseThrow(() -> e), sent.id(), report));
        progress(String.valueOf(e.getMessage()));
        return report.bad(Exit.UNKNOWN, "Cannot verify tentative result '" + tentative + "'!");
      }
      show(statement, located(tree, written, report).outcome().value(), report);
      try {
        checkBlock(tree.shards().get(written.shard()), written, statement, report);
      } catch (QuorateException | VerificationException e) {
        return report.bad(
            Exit.of(e),
            "The write is proved applied, but its block could not be checked. " + e.getMessage());
      }
      return report.ok();
    }

    private static void checkBlock(
        ChainClient chain, ProvedWrite written, Statement statement, Report report) {
      var unused = chain.block(written.height()).command(written.id());
      ProvedState after = chain.readAt(written.height());
      if (statement instanceof Statement.Put put
          && written.outcome().firstHeight() == 0
          && after.objection(List.of(KeyAccess.value(put.key()))).isEmpty()) {
        Optional<Bytes> held = after.get(put.key());
        if (!held.equals(Optional.of(put.shown(written.outcome().value())))) {
          held.ifPresent(value -> Json.putValue(report.json(), "valueAfterBlock", value));
          report.text(
              "NOTE",
              "A later command in that block "
                  + held.map(value -> "set the key to " + value).orElse("deleted the key")
                  + ".");
        }
      }
      report.proof(after.header());
    }
  }
}
