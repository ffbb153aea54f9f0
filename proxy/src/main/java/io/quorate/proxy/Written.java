package io.quorate.proxy;

import io.quorate.client.RejectedException;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.state.TxRecord;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.tx.TxId;

/** The proved outcome of a command that ran: applied, or failed and without effect. */
public final class Written {
  private final TxId id;
  private final int index;
  private final Command command;
  private final TxRecord record;
  private final VerifiedHeader provedBy;

  public Written(TxId id, int index, Command command, TxRecord record, VerifiedHeader provedBy) {
    this.id = id;
    this.index = index;
    this.command = command;
    this.record = record;
    this.provedBy = provedBy;
  }

  public CommandId id() {
    return new CommandId(id, index);
  }

  /** Returns the command as it was signed, with its fuel. */
  public Command command() {
    return command;
  }

  public long height() {
    return record.height();
  }

  public Outcome outcome() {
    return record.outcomes().get(index);
  }

  public VerifiedHeader provedBy() {
    return provedBy;
  }

  /** Returns this if the command was applied, and throws {@link RejectedException} if it failed. */
  public Written orThrow() {
    Failure failure = outcome().failure();
    if (failure != null) {
      throw new RejectedException(failure, failure.message());
    }
    return this;
  }
}
