package io.quorate.proxy.chain;

import io.quorate.client.RejectedException;
import io.quorate.evidence.state.Settlement;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.Fate;
import io.quorate.protocol.state.TxRecord;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Outcome;

/**
 * The proved outcome of a command that ran: applied, or failed and without effect. It can be made
 * only from a proof.
 */
public final class ProvedWrite {
  private final CommandId id;
  private final Command command;
  private final TxRecord record;
  private final VerifiedHeader provedBy;

  /** Takes the settlement of an envelope that ran, and the command's position in that. */
  public ProvedWrite(Settlement settlement, int index) {
    this.id = new CommandId(settlement.envelope().id(), index);
    this.command = settlement.envelope().commands().get(index);
    this.record = ((Fate.Ran) settlement.fate()).record();
    this.provedBy = settlement.header();
  }

  public CommandId id() {
    return id;
  }

  /** Returns the command as it was signed, with its fuel. */
  public Command command() {
    return command;
  }

  public TxRecord record() {
    return record;
  }

  /** Returns the block that holds it. A repeat of a request id took effect in an earlier one. */
  public long height() {
    return record.height();
  }

  public Outcome outcome() {
    return record.outcomes().get(id.index());
  }

  public VerifiedHeader provedBy() {
    return provedBy;
  }

  /** Returns which shard ran it, or 0 if the tree has none. */
  public int shard() {
    return Shard.numberOf(provedBy);
  }

  /** Returns this if the command was applied, and throws {@link RejectedException} if it failed. */
  public ProvedWrite orThrow() {
    Failure failure = outcome().failure();
    if (failure != null) {
      throw new RejectedException(failure, failure.message());
    }
    return this;
  }
}
