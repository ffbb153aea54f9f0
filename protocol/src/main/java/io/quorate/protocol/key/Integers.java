package io.quorate.protocol.key;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;

/** The one meaning of "integer": an optional sign and up to 4,096 ASCII digits. */
public final class Integers {
  private Integers() {}

  /** Returns the number of digits, however many, or 0 unless the value is a sign and digits. */
  public static int digits(Bytes value) {
    int start = !value.isEmpty() && (value.at(0) == '-' || value.at(0) == '+') ? 1 : 0;
    for (int i = start; i < value.size(); i++) {
      if (value.at(i) < '0' || value.at(i) > '9') {
        return 0;
      }
    }
    return value.size() - start;
  }

  public static boolean isInteger(Bytes value) {
    int digits = digits(value);
    return digits > 0 && digits <= Limits.INTEGER_DIGITS;
  }
}
