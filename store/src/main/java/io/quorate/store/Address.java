package io.quorate.store;

import io.quorate.protocol.ByteReader;
import io.quorate.protocol.ByteWriter;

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
}
