package io.quorate.cli.common;

import io.quorate.client.OutcomeUnknownException;
import io.quorate.client.QuorateException;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.state.TxRecord;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Outcome;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.tree.TreeClient;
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
  @Nullable String key;

  @Option(
      names = "--fuel",
      order = 21,
      paramLabel = "N",
      description =
          "The most fuel that the command may use. Fuel measures work (default: as much as it"
              + " needs).")
  @Nullable Long fuel;

  @Option(
      names = "--request-id",
      order = 22,
      paramLabel = "ID",
      description =
          "Your own name for this write. For 24 hours, a repeat gives the first result and has no"
              + " effect.")
  @Nullable String requestId;

  public @Mixin ReceiptOption receipt = new ReceiptOption();

  protected abstract Command command();

  /** Reports what an applied command yielded, and ends the report. */
  protected abstract Exit show(ProvedWrite written, Report report);

  @Override
  protected Exit answer(Report report) {
    Command command = withOptions(command());
    return send(tree -> show(located(tree, write(tree, command), report), report));
  }

  protected ProvedWrite write(TreeClient tree, Command command) {
    return tree.writer().write(command);
  }

  protected final Exit send(Function<TreeClient, Exit> work) {
    try (TreeClient tree = open(key)) {
      return interruptibly(tree, () -> work.apply(tree));
    }
  }

  protected Command withOptions(Command command) {
    if (fuel != null && fuel == Command.AUTOMATIC) {
      throw new InputException("A command's fuel must be at least %,d.", Limits.LEAST_FUEL);
    }
    receipt.check();
    return (requestId == null ? command : command.withRequestId(requestId))
        .withFuel(fuel == null ? command.fuel() : fuel);
  }

  /** Reports where a command ran and saves its receipt, and throws if it failed there. */
  protected ProvedWrite located(TreeClient tree, ProvedWrite written, Report report) {
    locate(written.record(), written.id(), report);
    try {
      receipt.save(tree.status(written)::receipt, report);
    } catch (QuorateException | InputException e) {
      throw new OutcomeUnknownException(
          written.id().toString(),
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

  protected static void locate(TxRecord record, CommandId id, Report report) {
    Outcome outcome = record.outcome(id);
    report.number("HEIGHT", record.effectiveHeight(id));
    report.text("ID", id);
    report.functions(outcome);
    if (outcome.firstHeight() > 0) {
      report.json().put("repeated", true);
      report.line(
          "NOTE",
          "This request id had run before. That is its result, and nothing was done again.");
    }
  }
}
