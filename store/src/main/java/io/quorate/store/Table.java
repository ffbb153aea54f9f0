package io.quorate.store;

import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import java.nio.ByteBuffer;

/**
 * The kinds of row that a version has. A row's key begins with its version, so a commit appends,
 * and RocksDB has nothing to merge.
 */
enum Table {
  /** What the node remembers of the block that made a version. */
  NOTES('b'),
  /** The leaves of that block's trie of changes. */
  CHANGES('c'),
  /** Pages, leaves and attachments, one to a row. */
  NODES('n'),
  /** The same, {@linkplain Records several} to a row. */
  PACKS('p'),
  /** The addresses that a version no longer uses. */
  REPLACED('r'),
  /** A version's link to its top node. It is the version's last row. */
  ROOTS('v');

  static final char VERSIONS = 'v';

  /**
   * For a block that changed the validators, the next header; empty until the node has that. Never
   * pruned.
   */
  static final char HANDOVERS = 'h';

  private final char mark;

  Table(char mark) {
    this.mark = mark;
  }

  /** Returns the lowest key of a version, among the {@link #VERSIONS} or the {@link #HANDOVERS}. */
  static byte[] start(char part, long version) {
    return new ByteWriter().u8(part).u64(version).toArray();
  }

  static long versionOf(Bytes row) {
    return ByteBuffer.wrap(row.toArray()).getLong(1);
  }

  ByteWriter row(long version) {
    return new ByteWriter().u8(VERSIONS).u64(version).u8(mark);
  }

  byte[] at(long version) {
    return row(version).toArray();
  }
}
