package io.quorate.protocol.state;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Messages;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.wire.StateWire;

/** Leaves that only hold their attachment: the parts of an upload, and a job's call and outcome. */
public final class Blobs {
  private Blobs() {}

  public static Bytes record(Bytes content) {
    return Bytes.of(
        StateWire.Blob.newBuilder()
            .setHash(Hash.of(content).toByteString())
            .setSize(content.size())
            .build());
  }

  public static int size(Leaf leaf) {
    return Messages.parse(StateWire.Blob.parser(), leaf.record(), "blob's record").getSize();
  }

  /** Returns the attachment, if it is the one that the leaf commits to. */
  public static Bytes checked(Leaf leaf, Bytes attachment) {
    if (!record(attachment).equals(leaf.record())) {
      throw new VerificationException(
          Rule.ATTACHMENT, "The attachment is not the one that its record commits to.");
    }
    return attachment;
  }

  /** Returns what a state holds at a key that one of its records names. */
  public static Bytes read(Trie state, Bytes key) {
    Leaf leaf = state.find(key);
    if (leaf == null) {
      throw new VerificationException(
          Rule.WELL_FORMED, "The state lacks a leaf that another names.");
    }
    return checked(leaf, state.attachment(leaf));
  }
}
