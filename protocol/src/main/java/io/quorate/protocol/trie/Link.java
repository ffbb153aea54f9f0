package io.quorate.protocol.trie;

/** A subtree that is known by its hash and kept elsewhere. */
public non-sealed interface Link extends Node {
  /** Returns the subtree's top node: a {@link Leaf} or an {@link Inner} with this hash. */
  Node load();
}
