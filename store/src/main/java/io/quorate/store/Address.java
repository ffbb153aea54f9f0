package io.quorate.store;

import io.quorate.protocol.ByteReader;
import io.quorate.protocol.ByteWriter;
import org.jspecify.annotations.Nullable;

/**
 * Where a page, a leaf or an attachment lies: the version that wrote it, and its turn. So writes
 * append.
 */
record Address(long version, int sequence) {
  static Address read(ByteReader in) {
    return new Address(in.varint(), in.varint(Integer.MAX_VALUE));
  }

  void write(ByteWriter out) {
    out.varint(version).varint(sequence);
  }

  byte[] row() {
    return Table.NODES.row(version).u32(sequence).toArray();
  }

  /**
   * A record's own would give all the rows of a few thousand versions the same few thousand codes.
   */
  @Override
  public int hashCode() {
    return Long.hashCode(version * 0x9e3779b97f4a7c15L) + sequence;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Address address
        && version == address.version
        && sequence == address.sequence;
  }
}
