package io.quorate.cli;

import io.quorate.client.OutcomeUnknownException;
import io.quorate.client.QuorateException;
import io.quorate.client.VerificationFailedException;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Rule;
import io.quorate.protocol.state.TxRecord;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Language;
import io.quorate.protocol.tx.Statement;
import io.quorate.proxy.Flight;
import io.quorate.proxy.Proxy;
import io.quorate.proxy.Snapshot;
import io.quorate.proxy.Threads;
import io.quorate.proxy.Writer;
import io.quorate.proxy.Written;
import io.quorate.proxy.files.Json;
import java.util.List;
import java.util.Optional;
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
    return Language.statement(text);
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
    try (Proxy proxy = connect();
        Writer writer = writer(proxy, key)) {
      Flight flight = writer.send(List.of(command));
      // A node's word that the command failed is never passed on: the proof is awaited instead.
      Optional<TxRecord> hearsay =
          writer.hearsay(flight).filter(record -> record.outcomes().get(0).failure() == null);
      return follow(proxy, flight, statement, hearsay, report);
    }
  }

  abstract String label();

  abstract Exit follow(
      Proxy proxy, Flight flight, Statement statement, Optional<TxRecord> hearsay, Report report);

  private static Bytes claimed(TxRecord hearsay, Flight flight, Report report) {
    report.json().put("verified", false);
    locate(hearsay.height(), flight.envelope().id(), hearsay.outcomes().get(0), report);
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
        Flight flight,
        Statement statement,
        Optional<TxRecord> hearsay,
        Report report) {
      report.json().put("verified", false);
      show(
          statement,
          hearsay
              .map(record -> claimed(record, flight, report))
              .orElseGet(
                  () -> located(proxy, Threads.await(flight.outcome(0)), report).outcome().value()),
          report);
      String note =
          "INFO is tentative: no proof of it is shown. Verify it with: quorate result "
              + flight.envelope().id();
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
        Flight flight,
        Statement statement,
        Optional<TxRecord> hearsay,
        Report report) {
      Written written;
      try {
        written = Threads.await(flight.outcome(0));
      } catch (OutcomeUnknownException e) {
        Bytes tentative = statement.shown(claimed(hearsay.orElseThrow(() -> e), flight, report));
        progress(String.valueOf(e.getMessage()));
        return report.bad(Exit.UNKNOWN, "Cannot verify tentative result '" + tentative + "'!");
      }
      show(statement, located(proxy, written, report).outcome().value(), report);
      try {
        checkBlock(proxy, flight, written, statement, report);
      } catch (QuorateException e) {
        return report.bad(
            Exit.of(e),
            "The write is proved applied, but its block could not be checked. " + e.getMessage());
      }
      return report.ok();
    }

    private static void checkBlock(
        Proxy proxy, Flight flight, Written written, Statement statement, Report report) {
      if (!proxy.block(written.height()).transactions().contains(flight.envelope().encode())) {
        throw new VerificationFailedException(
            Rule.BLOCK_CONTENT,
            "The signed block " + written.height() + " does not hold the transaction.");
      }
      Snapshot after = proxy.readAt(written.height());
      if (statement instanceof Statement.Put put && written.outcome().firstHeight() == 0) {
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
