package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.tx.Transaction;

/** Counts the fuel that a block's transactions declare against the block's limit. */
public final class BlockFuel {
  private long declared;

  /** Counts a transaction, and returns whether the block still fits. */
  public boolean take(Bytes transaction) {
    try {
      return take(Transaction.decode(transaction).fuel());
    } catch (InputException malformed) {
      return take(Limits.LEAST_FUEL);
    }
  }

  boolean take(long fuel) {
    declared += fuel;
    return declared <= Limits.BLOCK_FUEL;
  }
}
