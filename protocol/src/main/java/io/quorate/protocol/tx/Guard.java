package io.quorate.protocol.tx;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.CommandText;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Printable;
import io.quorate.protocol.key.Integers;
import io.quorate.protocol.key.KeyPath;

/**
 * A condition on a key's value. An absent key satisfies only {@code ABSENT} and {@code DIFFERS}.
 */
public record Guard(KeyPath key, Test test, Bytes operand) {
  /** How the value is tested. The last four compare integers. */
  public enum Test {
    PRESENT(1, " present"),
    ABSENT(2, " absent"),
    EQUALS(3, "="),
    DIFFERS(4, "!="),
    LESS(5, "<"),
    AT_MOST(6, "<="),
    GREATER(7, ">"),
    AT_LEAST(8, ">=");

    final int number;
    final String symbol;

    Test(int number, String symbol) {
      this.number = number;
      this.symbol = symbol;
    }

    boolean hasOperand() {
      return this != PRESENT && this != ABSENT;
    }
  }

  public Guard {
    Limits.check("The value", operand.size(), "bytes", Limits.VALUE_BYTES);
    if (!test.hasOperand() && !operand.isEmpty()) {
      throw new InputException("A test for presence or absence takes no value.");
    }
    if (test.hasOperand()
        && test != Test.EQUALS
        && test != Test.DIFFERS
        && !Integers.isInteger(operand)) {
      throw new InputException(
          "%s compares integers, and %s is not one.", test.symbol, Printable.brief(operand.text()));
    }
  }

  @Override
  public String toString() {
    return key.word()
        + test.symbol
        + (test == Test.EQUALS || test == Test.DIFFERS
            ? CommandText.quoted(operand)
            : operand.text());
  }
}
