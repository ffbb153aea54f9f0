package io.quorate.machine;

import io.quorate.protocol.Bytes;
import java.time.Instant;
import java.util.List;

/** All that the machine reads of a block. */
public record Block(long height, Instant time, List<Bytes> transactions) {
  public Block {
    transactions = List.copyOf(transactions);
  }
}
