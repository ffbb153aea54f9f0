package io.quorate.client;

import io.quorate.protocol.Bytes;
import java.util.List;
import java.util.Map;

/**
 * The proved outcome of a write that ran without failing.
 *
 * @param id what {@link Quorate#result} and {@link Quorate#receipt} take
 * @param height the block in which it took effect
 * @param conditionsHeld false if the steps after {@link Txn#otherwise} ran instead
 * @param values what each step yielded: a call its result, a deletion its count, and a plain put
 *     nothing
 * @param repeated whether its request id had run before, so that this is that run's outcome
 * @param functions for each user function that it called, the SHA-256 of the module that ran, in
 *     hex
 */
public record WriteResult(
    String id,
    long height,
    boolean conditionsHeld,
    List<Bytes> values,
    boolean repeated,
    Map<String, String> functions) {
  public WriteResult {
    values = List.copyOf(values);
    functions = Map.copyOf(functions);
  }

  /** Returns what the last step yielded. */
  public Bytes value() {
    return values.isEmpty() ? Bytes.EMPTY : values.get(values.size() - 1);
  }
}
