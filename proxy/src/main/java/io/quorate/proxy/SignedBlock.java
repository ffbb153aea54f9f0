package io.quorate.proxy;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.light.VerifiedHeader;
import java.util.List;

/** A block's transactions, checked against its signed header. */
public record SignedBlock(VerifiedHeader header, List<Bytes> transactions) {
  public SignedBlock {
    transactions = List.copyOf(transactions);
    header.checkTransactions(transactions);
  }
}
