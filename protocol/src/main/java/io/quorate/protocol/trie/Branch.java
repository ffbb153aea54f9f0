package io.quorate.protocol.trie;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The way from a leaf up to the root.
 *
 * @param steps lowest first
 */
public record Branch(Leaf leaf, List<Step> steps) {
  /**
   * One fork on the way.
   *
   * @param fromRight whether the leaf is on its right side
   */
  public record Step(int crit, boolean fromRight, Hash beside, Hash hash) {}

  /**
   * Returns the branch of the leaf that a key's bits lead to, which has that key if any leaf does.
   */
  public static Branch toward(Trie trie, Bytes key) {
    List<Inner> forks = new ArrayList<>();
    Leaf leaf = trie.descend(trie.root(), key, forks);
    Collections.reverse(forks);
    return new Branch(
        leaf,
        forks.stream()
            .map(
                fork -> {
                  boolean right = Bits.isSet(key, fork.crit());
                  return new Step(fork.crit(), right, fork.child(!right).hash(), fork.hash());
                })
            .toList());
  }
}
