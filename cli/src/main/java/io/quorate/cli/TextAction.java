package io.quorate.cli;

import io.quorate.client.OutcomeUnknownException;
import io.quorate.client.QuorateException;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.shard.Want;
import io.quorate.protocol.state.TxRecord;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.TypedText;
import io.quorate.proxy.Flight;
import io.quorate.proxy.Proxy;
import io.quorate.proxy.Snapshot;
import io.quorate.proxy.Threads;
import io.quorate.proxy.Unsettled;
import io.quorate.proxy.Written;
import io.quorate.proxy.files.Json;
import io.quorate.proxy.shards.Tree;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Parameters;

/** A write that first hears the node's own, unproved word of its result. */
abstract class TextAction extends StatementAction {
  /** These commands are sent once, so their fuel cannot be raised after a shortage. */
  private static final long DEFAULT_FUEL = 8_000_000;

  @Parameters(paramLabel = "TEXT", description = "KEY=TEXT, or a call.")
  String text = "";

  @Override
  final Statement statement() {
    return TypedText.statement(text);
  }

  @Override
  final Optional<String> show(Statement statement, Bytes yielded, Report report) {
    report.value(label(), statement.shown(yielded));
    return Optional.empty();
  }

  @Override
  final Exit answer(Report report) {
    Statement statement = statement();
    Command command = withOptions(Command.of(statement).withFuel(DEFAULT_FUEL));
    return send(
        writer -> {
          Tree tree = writer.tree();
          if (tree.isSharded()) {
            // Only a proof can show that it has reached the right shard.
            Written written = writer.write(command);
            return follow(
                tree.of(written), written.id(), () -> written, statement, Optional.empty(), report);
          }
          Flight flight = writer.main().send(List.of(command));
          // A node's word that the command failed is never passed on: the proof is awaited instead.
          Optional<TxRecord> hearsay =
              writer
                  .main()
                  .hearsay(flight)
                  .filter(record -> record.outcomes().get(0).failure() == null);
          return follow(
              tree.main(),
              Unsettled.id(flight.envelope(), 0),
              () -> Threads.await(flight.outcome(0)),
              statement,
              hearsay,
              report);
        });
  }

  abstract String label();

  abstract Exit follow(
      Proxy proxy,
      CommandId id,
      Supplier<Written> outcome,
      Statement statement,
      Optional<TxRecord> hearsay,
      Report report);

  private static Bytes claimed(TxRecord hearsay, CommandId id, Report report) {
    report.json().put("verified", false);
    locate(hearsay.height(), id, hearsay.outcomes().get(0), report);
    return hearsay.outcomes().get(0).value();
  }

  @CommandLine.Command(
      name = "tx",
      description =
          "Send a write and wait for its block only. The result is one node's word, and is not"
              + " verified.",
      footer = "  quorate tx a/b=10")
  static final class Tx extends TextAction {
    @Override
    String label() {
      return "INFO";
    }

    @Override
    Command withOptions(Command command) {
      if (receipt.file != null) {
        throw new InputException(
            "tx proves nothing, so it has no receipt. Use put, run or txverify.");
      }
      return super.withOptions(command);
    }

    @Override
    Exit follow(
        Proxy proxy,
        CommandId id,
        Supplier<Written> outcome,
        Statement statement,
        Optional<TxRecord> hearsay,
        Report report) {
      report.json().put("verified", false);
      show(
          statement,
          hearsay
              .map(record -> claimed(record, id, report))
              .orElseGet(() -> located(proxy, outcome.get(), report).outcome().value()),
          report);
      String note =
          "INFO is tentative: no proof of it is shown. Verify it with: quorate result " + id;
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
  static final class TxVerify extends TextAction {
    @Override
    String label() {
      return "RESULT";
    }

    @Override
    Exit follow(
        Proxy proxy,
        CommandId id,
        Supplier<Written> outcome,
        Statement statement,
        Optional<TxRecord> hearsay,
        Report report) {
      Written written;
      try {
        written = outcome.get();
      } catch (OutcomeUnknownException e) {
        Bytes tentative = statement.shown(claimed(hearsay.orElseThrow(() -> e), id, report));
        progress(String.valueOf(e.getMessage()));
        return report.bad(Exit.UNKNOWN, "Cannot verify tentative result '" + tentative + "'!");
      }
      show(statement, located(proxy, written, report).outcome().value(), report);
      try {
        checkBlock(proxy, written, statement, report);
      } catch (QuorateException | VerificationException e) {
        return report.bad(
            Exit.of(e),
            "The write is proved applied, but its block could not be checked. " + e.getMessage());
      }
      return report.ok();
    }

    private static void checkBlock(
        Proxy proxy, Written written, Statement statement, Report report) {
      var unused = proxy.block(written.height()).command(written.id());
      Snapshot after = proxy.readAt(written.height());
      if (statement instanceof Statement.Put put
          && written.outcome().firstHeight() == 0
          && after.objection(List.of(Want.value(put.key()))).isEmpty()) {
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
