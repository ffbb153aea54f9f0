package io.quorate.store;

import io.quorate.protocol.ByteWriter;

/** The kinds of row, by their first byte. Each row's key goes on with a version. */
enum Table {
  /** What the node remembers of the block that made a version. */
  NOTES('b'),
  /** The leaves of that block's trie of changes. */
  CHANGES('c'),
  /**
   * For a block that changed the validators, the next header; empty until the node has that. Never
   * pruned.
   */
  HANDOVERS('h'),
  /** Pages, leaves and attachments. */
  NODES('n'),
  /** The addresses that a version no longer uses. */
  REPLACED('r'),
  /** A version's link to its top node. */
  ROOTS('v');

  private final char first;

  Table(char first) {
    this.first = first;
  }

  ByteWriter row(long version) {
    return new ByteWriter().u8(first).u64(version);
  }

  byte[] from(long version) {
    return row(version).toArray();
  }

  byte[] end() {
    return from(Long.MAX_VALUE);
  }
}
