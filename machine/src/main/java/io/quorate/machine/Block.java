package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.light.VerifiedHeader;
import java.time.Instant;
import java.util.List;

/**
 * All that the machine reads of a block.
 *
 * @param rules the version that its header bears. If that is later than the state's, and the state
 *     has an upgrade that is due, the block begins the new rules
 */
public record Block(long height, Instant time, List<Bytes> transactions, long rules) {
  public Block {
    transactions = List.copyOf(transactions);
  }

  /** Makes a block that stays on the rules of the state before it. */
  public Block(long height, Instant time, List<Bytes> transactions) {
    this(height, time, transactions, 0);
  }

  public static Block of(VerifiedHeader header, List<Bytes> transactions) {
    return new Block(header.height(), header.time(), transactions, header.rules().version());
  }
}
