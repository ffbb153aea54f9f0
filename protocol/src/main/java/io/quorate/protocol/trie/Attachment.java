package io.quorate.protocol.trie;

import io.quorate.protocol.Bytes;

/**
 * Bytes that are kept beside a leaf and loaded only when wanted. The trie does not hash them: the
 * leaf's record commits to them, and whoever reads them checks that.
 */
public interface Attachment {
  Bytes load();

  static Attachment of(Bytes content) {
    return () -> content;
  }
}
