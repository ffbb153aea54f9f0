package io.quorate.protocol.trie;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import java.util.Arrays;

/** Keys as strings of bits, counted from the top bit of byte 0 and continued with zeros. */
final class Bits {
  static final int SAME = Integer.MAX_VALUE;

  private Bits() {}

  static boolean isSet(Bytes key, int bit) {
    return (byteAt(key, bit >> 3) & (0x80 >> (bit & 7))) != 0;
  }

  /** Returns the first bit in which the two differ, or {@link #SAME}. */
  static int firstDifference(Bytes a, Bytes b) {
    int end = Math.max(a.size(), b.size());
    for (int i = a.mismatch(b); i >= 0 && i < end; i++) {
      int difference = byteAt(a, i) ^ byteAt(b, i);
      if (difference != 0) {
        return 8 * i + Integer.numberOfLeadingZeros(difference) - 24;
      }
    }
    return SAME;
  }

  /** Returns the lowest key that one side of a fork could hold, given any key beneath the fork. */
  static Bytes lowest(Bytes beneath, int crit, boolean onRight) {
    int bit = 0x80 >> (crit & 7);
    int last = (beneath.at(crit >> 3) & -(bit << 1)) | (onRight ? bit : 0);
    return beneath.slice(0, crit >> 3).append(last);
  }

  /**
   * Returns a key that leads to the last leaf on one side of a fork, given any key beneath the
   * fork.
   */
  static Bytes highest(Bytes beneath, int crit, boolean onRight) {
    byte[] key =
        Arrays.copyOf(lowest(beneath, crit, onRight).toArray(), Limits.CURSOR_BYTES / 2 + 64);
    key[crit >> 3] = (byte) (key[crit >> 3] | (0x7f >> (crit & 7)));
    Arrays.fill(key, (crit >> 3) + 1, key.length, (byte) 0xff);
    return Bytes.of(key);
  }

  private static int byteAt(Bytes key, int index) {
    return index < key.size() ? key.at(index) : 0;
  }
}
