package io.quorate.protocol.trie;

import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import org.jspecify.annotations.Nullable;

/** A key and its record. */
public final class Leaf implements Node {
  private final Bytes key;
  private final Bytes record;
  private final @Nullable Attachment attachment;
  // Most leaves of a busy directory are replaced before the block ends, and never hashed.
  private @Nullable Hash hash;

  public Leaf(Bytes key, Bytes record, @Nullable Attachment attachment) {
    this.key = key;
    this.record = record;
    this.attachment = attachment;
  }

  public Leaf(Bytes key, Bytes record) {
    this(key, record, null);
  }

  public Bytes key() {
    return key;
  }

  public Bytes record() {
    return record;
  }

  public @Nullable Attachment attachment() {
    return attachment;
  }

  @Override
  public Hash hash() {
    Hash known = hash;
    if (known == null) {
      known = new ByteWriter().u8(0).hash(Hash.of(key)).hash(Hash.of(record)).digest();
      hash = known;
    }
    return known;
  }
}
