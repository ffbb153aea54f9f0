package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.trie.Attachment;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Trie;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The state while a block runs: the trie from before it, and the leaves written since.
 *
 * @param written an empty value stands for a deletion
 */
record Overlay(Trie base, NavigableMap<Bytes, Optional<Leaf>> written) {
  Overlay(Trie base) {
    this(base, new TreeMap<>());
  }

  /** Returns the next trie. This is the block's only hashing of the state. */
  Trie apply() {
    List<Leaf> puts = new ArrayList<>();
    List<Bytes> deletes = new ArrayList<>();
    written.forEach(
        (key, leaf) ->
            leaf.map(Overlay::settled).ifPresentOrElse(puts::add, () -> deletes.add(key)));
    return base.with(puts, deletes);
  }

  /** To the next block, a long value is one that its witness must carry. */
  private static Leaf settled(Leaf leaf) {
    return leaf.attachment() instanceof View.Written fresh
        ? new Leaf(leaf.key(), leaf.record(), Attachment.of(fresh.content()))
        : leaf;
  }
}
