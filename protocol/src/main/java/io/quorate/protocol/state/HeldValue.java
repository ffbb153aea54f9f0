package io.quorate.protocol.state;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.key.Integers;
import java.util.function.Supplier;

/**
 * A value as its leaf's record holds it.
 *
 * @param held the value itself if it is short, else its hash
 * @param longInteger whether a long value is an integer; sums need no other long value loaded
 */
public record HeldValue(int size, Bytes held, boolean longInteger) {
  static final int SHORT = Hash.SIZE;

  public static HeldValue of(Bytes value) {
    return value.size() <= SHORT
        ? new HeldValue(value.size(), value, false)
        : new HeldValue(value.size(), Hash.of(value).bytes(), Integers.isInteger(value));
  }

  /** Whether the value is the leaf's attachment. */
  public boolean isLong() {
    return size > SHORT;
  }

  public boolean isInteger() {
    return isLong() ? longInteger : Integers.isInteger(held);
  }

  public Hash hash() {
    return isLong() ? Hash.from(held) : Hash.of(held);
  }

  /** Returns the value. If it is long, the attachment is loaded and checked. */
  public Bytes read(Supplier<Bytes> attachment) {
    if (!isLong()) {
      return held;
    }
    Bytes value = attachment.get();
    if (!Hash.of(value).equals(hash())) {
      throw new VerificationException(
          Rule.ATTACHMENT, "The value does not hash to %s, as its leaf says.", hash());
    }
    return value;
  }
}
