package io.quorate.protocol.trie;

import io.quorate.protocol.Hash;

/** A subtree. */
public sealed interface Node permits Leaf, Inner, Link {
  Hash hash();
}
