package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.key.Integers;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Expression;
import io.quorate.protocol.tx.Fuel;
import java.math.BigInteger;
import java.util.List;

/** What an operation sees of its call. An argument is evaluated when it is asked for. */
final class Invocation {
  private final Expression.Call call;
  private final CommandRun run;

  Invocation(Expression.Call call, CommandRun run) {
    this.call = call;
    this.run = run;
  }

  KeyTree tree() {
    return run.tree();
  }

  void charge(long fuel) {
    run.charge(fuel);
  }

  void takesExactly(int count) {
    if (call.arguments().size() != count) {
      throw failure(Code.WRONG_ARGUMENT_COUNT, count);
    }
  }

  /** Returns how many arguments there are. */
  int takesAtLeast(int count) {
    if (call.arguments().size() < count) {
      throw failure(Code.TOO_FEW_ARGUMENTS, count);
    }
    return call.arguments().size();
  }

  KeyPath key(int index) {
    if (call.arguments().get(index) instanceof Expression.Key key) {
      return key.path();
    }
    throw failure(Code.KEY_NEEDED, 0);
  }

  Bytes value(int index) {
    return run.evaluate(call.arguments().get(index));
  }

  /** Evaluates every argument. */
  List<Bytes> values() {
    return call.arguments().stream().map(run::evaluate).toList();
  }

  BigInteger integer(int index) {
    return integer(index, value(index));
  }

  /** Parses an argument that has been evaluated. */
  BigInteger integer(int index, Bytes value) {
    int digits = Integers.digits(value);
    if (digits == 0) {
      throw failure(Code.NOT_AN_INTEGER, index + 1L);
    }
    if (digits > Limits.INTEGER_DIGITS) {
      throw tooManyDigits();
    }
    return tree().parse(value);
  }

  /** Prints an integer that the operation made. */
  Bytes print(BigInteger integer) {
    Bytes text = Bytes.utf8(integer.toString());
    charge((long) Fuel.DIGIT * text.size());
    if (!Integers.isInteger(text)) {
      throw tooManyDigits();
    }
    return text;
  }

  CommandFailure tooManyDigits() {
    return failure(Code.TOO_MANY_DIGITS, Limits.INTEGER_DIGITS);
  }

  CommandFailure failure(Code code, long number) {
    return new CommandFailure(code, call.name(), number);
  }
}
