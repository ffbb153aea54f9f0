package io.quorate.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quorate.protocol.InputException;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Transaction;
import io.quorate.protocol.wire.EngineWire;
import io.quorate.proxy.Proxy;
import io.quorate.proxy.SignedBlock;
import io.quorate.proxy.Snapshot;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "chain",
    description = "Show the last blocks that have transactions, newest first, all verified.",
    footer = {"  quorate chain", "  quorate chain --last 5 --height 120 --json"})
final class Chain extends ClientAction {
  private static final int SHOWN_CHARACTERS = 200;

  @Option(
      names = "--last",
      order = 1,
      paramLabel = "N",
      description = "How many blocks to show (default: 50).")
  int last = 50;

  @Option(
      names = "--height",
      order = 2,
      paramLabel = "H",
      description = "Go back from this block, not the newest.")
  @Nullable Long height;

  @Override
  Exit run(Report report) {
    if (last < 1) {
      throw new InputException("--last must be 1 or more, not %d.", last);
    }
    try (Proxy proxy = connect()) {
      Snapshot state = height == null ? proxy.read() : proxy.readAt(height);
      report.json().put("height", state.height());
      ArrayNode blocks = report.json().putArray("blocks");
      long first = proxy.light().profile().trust().firstHeight();
      // Each state's head record names the last such block, so none can be left out.
      for (long at = state.head().getHeight();
          at >= first;
          at = proxy.readAt(at - 1).head().getHeight()) {
        show(proxy.block(at), proxy.results(proxy.readAt(at)), blocks.addObject(), report);
        if (blocks.size() == last) {
          break;
        }
      }
      report.proof(state.header());
      return report.ok();
    }
  }

  private void show(
      SignedBlock block, List<EngineWire.SignedResult> results, ObjectNode json, Report report) {
    VerifiedHeader header = block.header();
    report.line(
        "BLOCK",
        header.height() + " " + header.time().truncatedTo(ChronoUnit.MILLIS) + " " + header.hash());
    ArrayNode transactions =
        json.put("height", header.height())
            .put("time", header.time().toString())
            .put("hash", header.hash().toString())
            .putArray("transactions");
    for (int i = 0; i < block.transactions().size(); i++) {
      int code = results.get(i).getCode();
      ObjectNode entry = transactions.addObject().put("code", code);

      try {
        show(Transaction.decode(block.transactions().get(i)), code, entry, report);
      } catch (InputException malformed) {
        report.line(
            "  TX", verdict(code, 1) + ", " + block.transactions().get(i).size() + " bytes");
      }
    }
  }

  /** An envelope's code is that of its first failed command, and says nothing of the others. */
  private static String verdict(int code, int commands) {
    if (code == 0) {
      return "ok";
    }
    return (code >= Code.FORBIDDEN.number() && commands > 1
            ? "ran, and a command failed ("
            : "failed (")
        + Code.of(code).map(Code::name).orElse("code " + code)
        + ")";
  }

  private void show(Transaction transaction, int code, ObjectNode json, Report report) {
    String verdict = verdict(code, transaction.commands().size());
    if (transaction instanceof Envelope envelope) {
      // A faulty proposer can put anyone's name on an envelope. It does not run, and must not be
      // shown as theirs.
      String signer = envelope.isSigned() ? envelope.signer().toString() : null;
      json.put("id", envelope.id().toString()).put("signer", signer);
      report.line(
          "  TX",
          verdict
              + ", "
              + envelope.id()
              + (signer == null ? "" : ", signed by " + signer.substring(0, 12) + "..."));
    } else {
      report.line("  TX", verdict + ", plain text");
    }
    ArrayNode commands = json.putArray("commands");
    for (Command command : transaction.commands()) {
      String text = command.toString();
      commands.add(text);
      report.line(
          "    COMMAND",
          text.length() <= SHOWN_CHARACTERS ? text : text.substring(0, SHOWN_CHARACTERS) + "...");
    }
  }
}
