package io.quorate.evidence.state;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.light.VerifiedHeader;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Envelope;
import io.quorate.protocol.tx.Transaction;
import io.quorate.protocol.tx.TxId;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A block's transactions, checked against its signed header. */
public record SignedBlock(VerifiedHeader header, List<Bytes> transactions) {
  public SignedBlock {
    transactions = List.copyOf(transactions);
    header.checkTransactions(transactions);
  }

  /** Returns an envelope that it holds, alone or in a step. */
  Optional<Envelope> envelope(TxId id) {
    return decoded()
        .flatMap(transaction -> transaction.envelope().stream())
        .filter(envelope -> envelope.id().equals(id))
        .findFirst();
  }

  /** Returns a command that the state records as having run in this block. */
  public Command command(CommandId id) {
    return envelope(id.envelope())
        .map(envelope -> envelope.commands().get(id.index()))
        .orElseThrow(
            () ->
                new VerificationException(
                    Rule.BLOCK_CONTENT,
                    "The signed block %d does not hold the transaction.",
                    header.height()));
  }

  /** Returns the transactions that are well formed. */
  public Stream<Transaction> decoded() {
    return transactions.stream()
        .flatMap(
            bytes -> {
              try {
                return Stream.of(Transaction.decode(bytes));
              } catch (InputException malformed) {
                return Stream.empty();
              }
            });
  }
}
