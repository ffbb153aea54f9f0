package io.quorate.protocol.state;

import java.math.BigInteger;

/**
 * What a directory's leaf knows of the keys beneath it, or a change to that.
 *
 * @param children keys directly beneath
 * @param valued descendants that have a value, even an empty one
 * @param nonIntegers descendants whose value is neither empty nor an integer
 * @param sum the sum of the descendants that are integers
 */
public record Tally(long children, long valued, long nonIntegers, BigInteger sum) {
  public static final Tally NONE = new Tally(0, 0, 0, BigInteger.ZERO);

  public Tally plus(Tally other) {
    return new Tally(
        children + other.children,
        valued + other.valued,
        nonIntegers + other.nonIntegers,
        sum.add(other.sum));
  }

  public Tally negated() {
    return new Tally(-children, -valued, -nonIntegers, sum.negate());
  }

  public Tally withChildren(long count) {
    return new Tally(count, valued, nonIntegers, sum);
  }
}
