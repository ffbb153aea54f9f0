package io.quorate.protocol.trie;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import java.util.HexFormat;
import java.util.SortedMap;
import java.util.TreeMap;

/** The trie's hash straight from its definition, sharing no code with the real one. */
final class NaiveTrie {
  private NaiveTrie() {}

  static Hash root(SortedMap<Bytes, Bytes> leaves) {
    if (leaves.size() == 1) {
      return Hash.of(
          Bytes.fromHex(
              "00" + Hash.of(leaves.firstKey()) + Hash.of(leaves.get(leaves.firstKey()))));
    }
    int crit = 0;
    while (bit(leaves.firstKey(), crit) == bit(leaves.lastKey(), crit)) {
      crit++;
    }
    SortedMap<Bytes, Bytes> left = new TreeMap<>();
    SortedMap<Bytes, Bytes> right = new TreeMap<>();
    for (var leaf : leaves.entrySet()) {
      (bit(leaf.getKey(), crit) ? right : left).put(leaf.getKey(), leaf.getValue());
    }
    return Hash.of(
        Bytes.fromHex("01" + HexFormat.of().toHexDigits((short) crit) + root(left) + root(right)));
  }

  private static boolean bit(Bytes key, int index) {
    return (key.at(index / 8) >> (7 - index % 8) & 1) == 1;
  }
}
