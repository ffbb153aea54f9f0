package io.quorate.protocol.state;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.trie.Attachment;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.ProvedPage;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.wire.QueryWire;
import java.util.function.Supplier;

/**
 * The trie does not hash attachments, so a leaf that came from outside is checked before it is
 * kept.
 */
public final class Attachments {
  private Attachments() {}

  /** Returns the leaf with the attachment that its record commits to, and with no other. */
  public static Leaf checked(Leaf leaf, Supplier<Bytes> attachment) {
    if (leaf.key().startsWith(SystemKeys.RECORDS)) {
      TxRecord.read(leaf, attachment.get());
      return leaf;
    }
    if (leaf.key().startsWith(SystemKeys.REQUESTS)) {
      SystemRecords.firstOutcome(SystemRecords.request(leaf), attachment.get());
      return leaf;
    }
    if (leaf.key().startsWith(SystemKeys.MODULES)) {
      var unused = Deployed.checked(leaf, attachment.get());
      return leaf;
    }
    if (leaf.key().startsWith(SystemKeys.BLOBS)) {
      var unused = Blobs.checked(leaf, attachment.get());
      return leaf;
    }
    if (leaf.key().startsWith(SystemKeys.PREPARED)) {
      var unused = SystemRecords.reading(leaf, attachment.get());
      return leaf;
    }
    if (leaf.key().startsWith(SystemKeys.DECISIONS)) {
      var unused = SystemRecords.effects(leaf, attachment.get());
      return leaf;
    }
    HeldValue held = KeyPath.isKey(leaf.key()) ? Entry.decode(leaf.record()).value() : null;
    return new Leaf(
        leaf.key(),
        leaf.record(),
        held != null && held.isLong() ? Attachment.of(held.read(attachment)) : null);
  }

  /**
   * Refuses a page unless it is proved under the root, and has every attachment that its leaves
   * commit to.
   */
  public static void checkPage(Hash root, Ranges ranges, QueryWire.Proof proof) {
    checkPage(ProvedPage.verify(root, ranges, proof));
  }

  public static void checkPage(ProvedPage page) {
    page.leaves().forEach(leaf -> checked(leaf, () -> page.attachment(leaf)));
  }
}
