package io.quorate.protocol.tx;

import io.quorate.protocol.InputException;
import io.quorate.protocol.key.KeyPath;
import java.util.stream.Stream;

/** A key that a command or a read needs, and how much of it. */
public record KeyAccess(KeyPath path, Reach reach) {
  /** Each includes those before it. */
  public enum Reach {
    VALUE,
    /** The tally of the keys beneath. */
    SUM,
    /** Every key beneath. */
    TREE;

    public int number() {
      return switch (this) {
        case VALUE -> 0;
        case SUM -> 1;
        case TREE -> 2;
      };
    }

    public static Reach of(long number) {
      return Stream.of(values())
          .filter(reach -> reach.number() == number)
          .findAny()
          .orElseThrow(() -> new InputException("A hold has the unknown reach %d.", number));
    }

    public boolean includes(Reach other) {
      return compareTo(other) >= 0;
    }
  }

  public static KeyAccess value(KeyPath path) {
    return new KeyAccess(path, Reach.VALUE);
  }

  public static KeyAccess tree(KeyPath path) {
    return new KeyAccess(path, Reach.TREE);
  }

  /** Whether every shard has a part of it. */
  public boolean isEverywhere() {
    return path.isRoot() && reach != Reach.VALUE;
  }

  public Failure failure(Code code) {
    return Failure.of(code, path.toString(), reach.number());
  }
}
