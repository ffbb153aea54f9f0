package io.quorate.protocol;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Remembers some short messages whose signatures were valid. The same votes and claims come to one
 * process many times: in each report on a block, and in each proof from another shard.
 */
final class SignatureCache {
  private static final int SLOTS = 1_024;
  private static final int LONGEST_MESSAGE = 512;

  private record Signed(PublicKey key, Bytes message, Bytes signature) {}

  /** Each message has one slot, which it takes over from whichever was there. */
  private final java.util.concurrent.atomic.AtomicReferenceArray<@Nullable Signed> valid =
      new java.util.concurrent.atomic.AtomicReferenceArray<>(SLOTS);

  /** Returns what the check returns, and spares it if these same three have passed it lately. */
  boolean isValid(PublicKey key, Bytes message, Bytes signature, BooleanSupplier check) {
    if (message.size() > LONGEST_MESSAGE) {
      return check.getAsBoolean();
    }
    Signed asked = new Signed(key, message, signature);
    int slot = Math.floorMod(signature.hashCode(), SLOTS);
    if (!asked.equals(valid.get(slot))) {
      if (!check.getAsBoolean()) {
        return false;
      }
      valid.set(slot, asked);
    }
    return true;
  }
}
