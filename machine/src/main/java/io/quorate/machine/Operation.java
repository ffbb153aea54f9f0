package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Tally;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Fuel;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** A built-in operation. A new one is a class here and a line in {@link #named}. */
interface Operation {
  Bytes apply(Invocation call);

  static @Nullable Operation named(String name) {
    return switch (name) {
      case "get", "copy" -> new Get();
      case "increment" -> new Increment();
      case "sum" -> new Sum();
      case "factorial" -> new Factorial();
      case "hiersum" -> new HierSum();
      default -> null;
    };
  }

  final class Get implements Operation {
    @Override
    public Bytes apply(Invocation call) {
      call.takesExactly(1);
      return call.value(0);
    }
  }

  /** Adds one to a key, and yields what it held before. */
  final class Increment implements Operation {
    @Override
    public Bytes apply(Invocation call) {
      call.takesExactly(1);
      KeyPath key = call.key(0);
      Bytes before = call.value(0);
      call.tree().put(key, call.print(call.integer(0, before).add(BigInteger.ONE)));
      return before;
    }
  }

  final class Sum implements Operation {
    @Override
    public Bytes apply(Invocation call) {
      int count = call.takesAtLeast(2);
      BigInteger sum = BigInteger.ZERO;
      for (int i = 0; i < count; i++) {
        sum = sum.add(call.integer(i));
      }
      return call.print(sum);
    }
  }

  final class Factorial implements Operation {
    /** The last number whose factorial has at most 4,096 digits. */
    private static final BigInteger LARGEST = BigInteger.valueOf(1_494);

    @Override
    public Bytes apply(Invocation call) {
      call.takesExactly(1);
      BigInteger n = call.integer(0);
      if (n.signum() < 0) {
        throw call.failure(Code.NEGATIVE, 0);
      }
      if (n.compareTo(LARGEST) > 0) {
        throw call.tooManyDigits();
      }
      call.charge(n.longValue() * Fuel.DIGIT);
      BigInteger product = BigInteger.ONE;
      for (int factor = 2; factor <= n.intValue(); factor++) {
        product = product.multiply(BigInteger.valueOf(factor));
      }
      return call.print(product);
    }
  }

  /** Sums a key and its descendants from the tally in the key's own leaf. */
  final class HierSum implements Operation {
    @Override
    public Bytes apply(Invocation call) {
      call.takesExactly(1);
      KeyPath key = call.key(0);
      Tally total = call.tree().total(key);
      if (total == null) {
        throw new CommandFailure(Code.ABSENT, key);
      }
      if (total.nonIntegers() > 0) {
        throw new CommandFailure(Code.NON_INTEGERS_BENEATH, key, total.nonIntegers());
      }
      return call.print(total.sum());
    }
  }
}
