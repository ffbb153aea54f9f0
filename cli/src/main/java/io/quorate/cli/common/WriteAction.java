package io.quorate.cli.common;

import io.quorate.client.OutcomeUnknownException;
import io.quorate.client.QuorateException;
import io.quorate.evidence.receipt.Receipts;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Outcome;
import io.quorate.proxy.chain.ChainClient;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.tree.TreeClient;
import io.quorate.proxy.tree.TreeWriter;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that signs and sends one command to the chain. */
public abstract class WriteAction extends ValueAction {
  @Option(
      names = "--key",
      order = 20,
      paramLabel = "NAME",
      description = "Sign with this key (default: the profile's, or your only one).")
  public @Nullable String key;

  @Option(
      names = "--fuel",
      order = 21,
      paramLabel = "N",
      description = "The most work that the command may do (default: as much as it needs).")
  public @Nullable Long fuel;

  @Option(
      names = "--request-id",
      order = 22,
      paramLabel = "ID",
      description =
          "Your own name for this write. For 24 hours, a repeat gives the first result and has no"
              + " effect.")
  public @Nullable String requestId;

  public @Mixin ReceiptOption receipt = new ReceiptOption();

  public abstract Command command();

  /** Reports what an applied command yielded, and ends the report. */
  public abstract Exit show(ProvedWrite written, Report report);

  @Override
  public Exit answer(Report report) {
    Command command = withOptions(command());
    return send(
        writer -> {
          ProvedWrite written = writer.write(command);
          return show(located(writer.tree().of(written), written, report), report);
        });
  }

  public final Exit send(Function<TreeWriter, Exit> work) {
    try (TreeClient tree = open();
        TreeWriter writer = writer(tree, key)) {
      Interruption interruption = new Interruption(writer, form());
      try (interruption) {
        return work.apply(writer);
      }
    }
  }

  public Command withOptions(Command command) {
    if (fuel != null && fuel == Command.AUTOMATIC) {
      throw new InputException("A command's fuel must be at least %,d.", Limits.LEAST_FUEL);
    }
    receipt.check();
    return (requestId == null ? command : command.withRequestId(requestId))
        .withFuel(fuel == null ? command.fuel() : fuel);
  }

  /** Reports where a command ran and saves its receipt, and throws if it failed there. */
  public ProvedWrite located(ChainClient chain, ProvedWrite written, Report report) {
    locate(written.height(), written.id(), written.outcome(), report);
    try {
      receipt.save(
          () -> Receipts.ofWrite(chain.after(written), written.id(), written::command), report);
    } catch (QuorateException | InputException e) {
      throw new OutcomeUnknownException(
          written.id(),
          null,
          "The write ran, but its receipt was not saved. "
              + e.getMessage()
              + " Do not repeat it. Run: quorate result "
              + written.id()
              + " --receipt FILE");
    }
    if (written.outcome().failure() != null) {
      report.proof(written.provedBy());
    }
    return written.orThrow();
  }

  public static void locate(long height, Object id, Outcome outcome, Report report) {
    long first = outcome.firstHeight();
    report.number("HEIGHT", first > 0 ? first : height);
    report.text("ID", id);
    report.functions(outcome);
    if (first > 0) {
      report.json().put("repeated", true);
      report.line(
          "NOTE",
          "This request id had run before. That is its result, and nothing was done again.");
    }
  }
}
