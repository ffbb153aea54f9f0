package io.quorate.machine;

import io.quorate.protocol.PublicKey;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.Transaction;
import io.quorate.protocol.wire.StateWire;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A command of a transaction that was admitted.
 *
 * @param index its position in that transaction
 */
record Task(
    Transaction transaction, int index, Command command, StateWire.Chain chain, Block block) {
  /** How a command fared. One that failed has no changes. */
  record Ran(Outcome outcome, long fuel, List<ChangeLog.Change> changes) {}

  /** Plain text has none. */
  @Nullable PublicKey signer() {
    return transaction instanceof Envelope envelope ? envelope.signer() : null;
  }

  Ran run(Workspace space) {
    Meter meter = new Meter(command.fuel());
    CommandRun run =
        new CommandRun(
            new KeyLocator(new MeteredState(space, meter), chain.getShard(), null),
            chain,
            signer(),
            transaction.envelope().map(envelope -> new CommandId(envelope.id(), index)),
            command.terms(),
            block);
    Outcome outcome =
        run.run(
            command,
            transaction.commandHash(index),
            transaction instanceof Envelope envelope
                ? new Requests(envelope, block.height())
                : null);
    return new Ran(outcome, meter.used(), outcome.failure() == null ? run.changes() : List.of());
  }
}
