package io.quorate.protocol.trie;

import static java.util.Objects.requireNonNull;

import io.quorate.protocol.ByteReader;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.wire.QueryWire;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Rebuilds the part of a trie that a proof shows. */
public final class ShownTrie {
  private ShownTrie() {}

  /** A fork that still waits for one or both children. */
  private static final class Open {
    final int crit;
    @Nullable Node left;

    Open(int crit) {
      this.crit = crit;
    }
  }

  /**
   * Returns the shown trie, in which a walk that reaches a hidden part throws. Nobody has vouched
   * for it until its hash is found in a signed header.
   */
  public static Trie read(QueryWire.Proof proof) {
    return read(proof, Recorder.INNER + Inner.MAX_CRIT);
  }

  /** As {@link #read}, for a trie that must have a signed root. */
  public static Trie under(Hash root, QueryWire.Proof proof) {
    return checkRoot(root, read(proof));
  }

  static Trie checkRoot(Hash root, Trie shown) {
    if (!shown.hash().equals(root)) {
      throw new VerificationException(
          Rule.PROOF_ROOT,
          "The proof gives the root %s, but the signed root is %s.",
          shown.hash(),
          root);
    }
    return shown;
  }

  /** As {@link #read}, for a receipt's page, which may withhold records. */
  static Trie readRedacted(QueryWire.Proof proof) {
    return read(proof, Recorder.WITHHELD);
  }

  private static Trie read(QueryWire.Proof proof, int highestTag) {
    Map<Bytes, Attachment> attachments = new TreeMap<>();
    for (QueryWire.Attachment given : proof.getAttachmentsList()) {
      attachments.put(Bytes.of(given.getKey()), Attachment.of(Bytes.of(given.getContent())));
    }
    ByteReader in = new ByteReader(Bytes.of(proof.getNodes()), "proof");
    Deque<Open> forks = new ArrayDeque<>();
    int count = 0;
    while (true) {
      int tag = in.varint(highestTag);
      int above = forks.isEmpty() ? -1 : forks.element().crit;
      if (tag >= Recorder.INNER && tag != Recorder.WITHHELD) {
        if (tag - Recorder.INNER <= above) {
          throw in.malformed("a fork's bit is not past its parent's");
        }
        if (++count > Limits.PROOF_FORKS) {
          throw in.malformed("it has more than " + Limits.PROOF_FORKS + " forks");
        }
        forks.push(new Open(tag - Recorder.INNER));
        continue;
      }
      Node node;
      if (tag != Recorder.PRUNED) {
        Bytes key = in.sized();
        if (8L * key.size() <= above) {
          throw in.malformed("a key ends before the fork above it");
        }
        node =
            tag == Recorder.LEAF
                ? new Leaf(key, in.sized(), attachments.get(key))
                : Leaf.withheld(key, in.hash());
      } else {
        node = new Pruned(in.hash());
      }
      while (!forks.isEmpty() && forks.element().left != null) {
        Open fork = forks.pop();
        node = Inner.of(fork.crit, requireNonNull(fork.left), node);
      }
      if (forks.isEmpty()) {
        in.end();
        return new Trie(node);
      }
      forks.element().left = node;
    }
  }
}
