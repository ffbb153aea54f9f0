package io.quorate.protocol.state;

import io.quorate.protocol.ByteReader;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.trie.Leaf;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * The record of a path's leaf.
 *
 * @param height the height of the last change at or beneath the path
 * @param valueHeight the height at which its own value was written; without a value, the same as
 *     {@code height}
 */
public record Entry(long height, @Nullable HeldValue value, Tally beneath, long valueHeight) {
  /** Stands for a path without a leaf; it is also the root's entry in a new chain. */
  public static final Entry NONE = new Entry(0, null, Tally.NONE);

  private static final int SHORT = 1;
  private static final int LONG = 2;
  private static final int DIRECTORY = 4;
  private static final int LONG_INTEGER = 8;

  private static final int OLDER_VALUE = 16;

  public Entry {
    valueHeight = value == null ? height : valueHeight;
  }

  public Entry(long height, @Nullable HeldValue value, Tally beneath) {
    this(height, value, beneath, height);
  }

  /** Whether the path has a value or a child, and so a leaf. */
  public boolean exists() {
    return value != null || beneath.children() > 0;
  }

  public Bytes encode() {
    int flags =
        (beneath.children() > 0 ? DIRECTORY : 0) | (valueHeight != height ? OLDER_VALUE : 0);
    if (value != null) {
      flags |= (value.isLong() ? LONG : SHORT) | (value.longInteger() ? LONG_INTEGER : 0);
    }
    ByteWriter out = new ByteWriter().u8(flags).varint(height);
    if (value != null) {
      out.varint(value.size()).raw(value.held());
    }
    if (beneath.children() > 0) {
      out.varint(beneath.children())
          .varint(beneath.valued())
          .varint(beneath.nonIntegers())
          .sized(Bytes.of(beneath.sum().toByteArray()));
    }
    return (valueHeight != height ? out.varint(valueHeight) : out).toBytes();
  }

  /** Returns a path's entry, given its leaf if it has one. */
  public static Entry of(@Nullable Leaf leaf) {
    return leaf == null ? NONE : decode(leaf.record());
  }

  public static Entry decode(Bytes record) {
    ByteReader in = new ByteReader(record, "entry");
    int flags = in.u8();
    long height = in.varint();
    HeldValue value = null;
    if ((flags & (SHORT | LONG)) != 0) {
      int size = in.varint(Limits.VALUE_BYTES);
      value =
          new HeldValue(
              size,
              in.raw(Math.min(size, HeldValue.SHORT)),
              size > HeldValue.SHORT && (flags & LONG_INTEGER) != 0);
    }
    Tally beneath = Tally.NONE;
    if ((flags & DIRECTORY) != 0) {
      long children = in.varint();
      long valued = in.varint();
      long nonIntegers = in.varint();
      Bytes sum = in.sized();
      beneath =
          new Tally(
              children,
              valued,
              nonIntegers,
              sum.isEmpty() ? BigInteger.ZERO : new BigInteger(sum.toArray()));
    }
    Entry entry =
        new Entry(height, value, beneath, (flags & OLDER_VALUE) != 0 ? in.varint() : height);
    if (!entry.encode().equals(record)) {
      throw in.malformed("it is not in its one valid form");
    }
    return entry;
  }
}
