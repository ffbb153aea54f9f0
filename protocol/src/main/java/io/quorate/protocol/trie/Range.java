package io.quorate.protocol.trie;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import io.quorate.protocol.wire.QueryWire;

/** The keys from {@code from} up to, but without, {@code to}. */
public record Range(Bytes from, Bytes to) {
  public Range {
    if (from.compareTo(to) >= 0) {
      throw new InputException("A range must end after it begins.");
    }
  }

  public static Range only(Bytes key) {
    return new Range(key, key.append(0));
  }

  /** Returns the keys that begin with the prefix, which must have a byte below 0xff. */
  public static Range under(Bytes prefix) {
    int last = prefix.size() - 1;
    while (prefix.at(last) == 0xff) {
      last--;
    }
    return new Range(prefix, prefix.slice(0, last).append(prefix.at(last) + 1));
  }

  public static Range decode(QueryWire.Range wire) {
    return new Range(Bytes.of(wire.getFrom()), Bytes.of(wire.getTo()));
  }

  public QueryWire.Range encode() {
    return QueryWire.Range.newBuilder()
        .setFrom(from.toByteString())
        .setTo(to.toByteString())
        .build();
  }

  public boolean contains(Bytes key) {
    return from.compareTo(key) <= 0 && key.compareTo(to) < 0;
  }
}
