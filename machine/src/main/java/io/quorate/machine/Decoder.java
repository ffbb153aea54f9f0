package io.quorate.machine;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Rules;
import io.quorate.protocol.tx.Command;
import io.quorate.protocol.tx.Statement;
import io.quorate.protocol.tx.Transaction;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decodes transactions. A node meets each up to four times, and so keeps those that wait for their
 * block.
 */
public final class Decoder {
  public static final Decoder FORGETFUL = new Decoder(null);

  /** Two full blocks. Decoded, they take up to twenty times as much. */
  private static final int KEPT_BYTES = 8 << 20;

  /** A transaction, or else why the bytes are none. */
  record Decoded(@Nullable Transaction transaction, String fault) {
    /** Returns what it takes of a block's fuel. */
    long weight(Rules rules) {
      if (transaction == null) {
        return Limits.LEAST_FUEL;
      }
      return rules.deploymentsWeighDouble() && deploys(transaction)
          ? Math.min(2 * transaction.fuel(), Limits.BLOCK_FUEL)
          : transaction.fuel();
    }

    /** Every transaction comes here several times, so this makes no stream. */
    private static boolean deploys(Transaction transaction) {
      for (Command command : transaction.commands()) {
        for (List<Statement> branch : List.of(command.then(), command.otherwise())) {
          for (Statement step : branch) {
            if (step instanceof Statement.Deploy) {
              return true;
            }
          }
        }
      }
      return false;
    }

    /**
     * What later rules have brought is malformed under earlier ones, as it is to a release that has
     * only those.
     */
    Decoded under(Rules rules) {
      return transaction == null || rules == Rules.NEWEST || rules.includes(transaction.rules())
          ? this
          : new Decoded(
              null,
              "The transaction needs rules "
                  + transaction.rules().version()
                  + ", and the chain is on rules "
                  + rules.version()
                  + ".");
    }
  }

  private final @Nullable Cache<Bytes, Decoded> kept;

  private Decoder(@Nullable Cache<Bytes, Decoded> kept) {
    this.kept = kept;
  }

  public static Decoder keeping() {
    return new Decoder(
        Caffeine.newBuilder()
            .maximumWeight(KEPT_BYTES)
            .executor(Runnable::run)
            .<Bytes, Decoded>weigher((bytes, decoded) -> 100 + bytes.size())
            .build());
  }

  /** Returns how many commands a transaction has, and 1 if it is anything else. */
  public int commands(Bytes bytes) {
    Transaction transaction = decode(bytes).transaction();
    return transaction == null ? 1 : Math.max(1, transaction.commands().size());
  }

  Decoded decode(Bytes bytes) {
    return kept == null ? parse(bytes) : kept.get(bytes, Decoder::parse);
  }

  /** Decodes bytes that are not expected again. */
  Decoded take(Bytes bytes) {
    Decoded known = kept == null ? null : kept.asMap().remove(bytes);
    return known != null ? known : parse(bytes);
  }

  void forget(Bytes bytes) {
    if (kept != null) {
      kept.invalidate(bytes);
    }
  }

  private static Decoded parse(Bytes bytes) {
    try {
      return new Decoded(Transaction.decode(bytes), "");
    } catch (InputException e) {
      return new Decoded(null, String.valueOf(e.getMessage()));
    }
  }
}
