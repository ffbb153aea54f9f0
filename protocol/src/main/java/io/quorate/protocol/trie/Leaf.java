package io.quorate.protocol.trie;

import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import org.jspecify.annotations.Nullable;

/** A key and its record. */
public final class Leaf implements Node {
  private final Bytes key;
  // If the record is withheld, this is its hash.
  private final Bytes record;
  private final boolean withheld;
  private final @Nullable Attachment attachment;
  // Most leaves of a busy directory are replaced before the block ends, and never hashed.
  private @Nullable Hash hash;

  private Leaf(Bytes key, Bytes record, boolean withheld, @Nullable Attachment attachment) {
    this.key = key;
    this.record = record;
    this.withheld = withheld;
    this.attachment = attachment;
  }

  public Leaf(Bytes key, Bytes record, @Nullable Attachment attachment) {
    this(key, record, false, attachment);
  }

  public Leaf(Bytes key, Bytes record) {
    this(key, record, null);
  }

  /** Returns a leaf of which a receipt shows only the key. */
  static Leaf withheld(Bytes key, Hash record) {
    return new Leaf(key, record.bytes(), true, null);
  }

  /** Returns this leaf with another form of the same attachment, without hashing again. */
  public Leaf with(Attachment sameAttachment) {
    Leaf same = new Leaf(key, record, withheld, sameAttachment);
    same.hash = hash;
    return same;
  }

  public Bytes key() {
    return key;
  }

  public Bytes record() {
    if (withheld) {
      throw new VerificationException(
          Rule.PROOF_COMPLETE, "The proof withholds a record that is needed.");
    }
    return record;
  }

  /** Returns about how many bytes it takes in a proof. */
  public int size() {
    return key.size() + record.size();
  }

  boolean isWithheld() {
    return withheld;
  }

  Hash recordHash() {
    return withheld ? Hash.from(record) : Hash.of(record);
  }

  public @Nullable Attachment attachment() {
    return attachment;
  }

  @Override
  public Hash hash() {
    Hash known = hash;
    if (known == null) {
      known = new ByteWriter().u8(0).hash(Hash.of(key)).hash(recordHash()).digest();
      hash = known;
    }
    return known;
  }
}
