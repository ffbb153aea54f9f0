package io.quorate.client;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.tx.CommandId;
import io.quorate.protocol.tx.Failure;
import io.quorate.protocol.tx.Outcome;
import java.util.List;

/**
 * The proved outcome of a write that ran without failing.
 *
 * @param id what {@link Quorate#result} and {@link Quorate#receipt} take
 * @param height the block in which it took effect
 * @param conditionsHeld false if the steps after {@link Txn#otherwise} ran instead
 * @param values what each step yielded: a call its result, a deletion its count, and a plain put
 *     nothing
 * @param repeated whether its request id had run before, so that this is that run's outcome
 */
public record WriteResult(
    String id, long height, boolean conditionsHeld, List<Bytes> values, boolean repeated) {
  public WriteResult {
    values = List.copyOf(values);
  }

  /** Returns what the last step yielded. */
  public Bytes value() {
    return values.isEmpty() ? Bytes.EMPTY : values.get(values.size() - 1);
  }

  static WriteResult of(CommandId id, long height, Outcome outcome) {
    Failure failure = outcome.failure();
    if (failure != null) {
      throw new RejectedException(failure, failure.message());
    }
    boolean repeated = outcome.firstHeight() > 0;
    return new WriteResult(
        id.toString(),
        repeated ? outcome.firstHeight() : height,
        !outcome.otherwise(),
        outcome.values(),
        repeated);
  }
}
