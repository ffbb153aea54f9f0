package io.quorate.protocol.trie;

import io.quorate.protocol.Bytes;

/** Is told of everything that a walk reads, and may end the walk by throwing. */
public interface Observer {
  /** Called with each {@link Inner} and {@link Leaf}, before the walk uses it. */
  void opened(Node node);

  /** Called before the walk to a key. */
  default void seeking(Bytes key) {}

  /** Called before the walk through a range. */
  default void seeking(Range range) {}

  default void loaded(Leaf leaf, Bytes attachment) {}
}
