package io.quorate.protocol.trie;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Limits;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.wire.QueryWire;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The leaves that a trie has in some ranges, all of them. Holding one is the evidence. */
public final class ProvedPage {
  private final Trie shown;
  private final Ranges covered;
  private final Ranges rest;
  private final NavigableMap<Bytes, Leaf> leaves = new TreeMap<>();

  private ProvedPage(Trie shown, Ranges covered, Ranges rest) {
    this.shown = shown;
    this.covered = covered;
    this.rest = rest;
  }

  /** The one verifier for values, absence and listings. The ranges are the caller's own. */
  public static ProvedPage verify(Hash root, Ranges asked, QueryWire.Proof proof) {
    Trie shown = ShownTrie.read(proof);
    if (!shown.hash().equals(root)) {
      throw new VerificationException(
          Rule.PROOF_ROOT,
          "The proof gives the root %s, but the signed root is %s.",
          shown.hash(),
          root);
    }
    Bytes cursor = Bytes.of(proof.getCursor());
    if (cursor.size() > Limits.CURSOR_BYTES) {
      throw new VerificationException(
          Rule.WELL_FORMED, "The page's cursor is longer than any key.");
    }
    ProvedPage page =
        cursor.isEmpty()
            ? new ProvedPage(shown, asked, Ranges.of())
            : new ProvedPage(shown, asked.before(cursor), asked.from(cursor));
    page.collect();
    // Each page must finish a range or show a leaf, or a node could keep a client paging for ever.
    if (page.leaves.isEmpty() && page.rest.list().size() == asked.list().size()) {
      throw new VerificationException(
          Rule.PROOF_COMPLETE, "The page ends before it has shown anything.");
    }
    return page;
  }

  /** Returns the leaves in key order. */
  public List<Leaf> leaves() {
    return List.copyOf(leaves.values());
  }

  /** Returns all that the proof shows. */
  public Node root() {
    return shown.root();
  }

  public boolean covers(Bytes key) {
    return covered.contains(key);
  }

  /** Returns the leaf of a key that the page covers, or null if it is proved absent. */
  public @Nullable Leaf find(Bytes key) {
    if (!covers(key)) {
      throw new VerificationException(
          Rule.PROOF_COMPLETE, "The proof does not cover a key that is needed.");
    }
    return leaves.get(key);
  }

  /** Returns the way to the leaf that a covered key's bits lead to. */
  public Branch branch(Bytes key) {
    return Branch.toward(shown, key);
  }

  /** Returns a leaf's attachment, which the caller must check against the record. */
  public Bytes attachment(Leaf leaf) {
    return shown.attachment(leaf);
  }

  /** Returns the part of the asked ranges that is left for the next page. */
  public Ranges rest() {
    return rest;
  }

  private void collect() {
    // Forks with their parents before them, so that going backwards meets children first.
    List<Inner> forks = new ArrayList<>();
    Deque<Node> todo = new ArrayDeque<>(List.of(shown.root()));
    while (!todo.isEmpty()) {
      Node node = todo.pop();
      if (node instanceof Inner fork) {
        forks.add(fork);
        todo.push(fork.right());
        todo.push(fork.left());
      } else if (node instanceof Leaf leaf && covered.contains(leaf.key())) {
        leaves.put(leaf.key(), leaf);
      }
    }
    if (shown.root() instanceof Pruned) {
      throw hides();
    }
    var keyBeneath = new IdentityHashMap<Node, Bytes>();
    for (int i = forks.size() - 1; i >= 0; i--) {
      Inner fork = forks.get(i);
      Bytes left = fork.left() instanceof Leaf leaf ? leaf.key() : keyBeneath.remove(fork.left());
      Bytes right =
          fork.right() instanceof Leaf leaf ? leaf.key() : keyBeneath.remove(fork.right());
      keyBeneath.put(fork, check(fork.crit(), left, right));
    }
  }

  /** Checks a fork, given a shown key from each side that has one, and returns one of them. */
  private Bytes check(int crit, @Nullable Bytes left, @Nullable Bytes right) {
    Bytes any = left != null ? left : right;
    if (any == null) {
      throw hides();
    }
    if ((left != null && Bits.isSet(left, crit))
        || (right != null && !Bits.isSet(right, crit))
        || (left != null && right != null && Bits.firstDifference(left, right) != crit)) {
      throw new VerificationException(
          Rule.WELL_FORMED, "The proof has a key on the wrong side of a fork.");
    }
    if ((left == null || right == null) && covered.meet(any, crit, right == null)) {
      throw hides();
    }
    return any;
  }

  private static VerificationException hides() {
    return new VerificationException(
        Rule.PROOF_COMPLETE,
        "The proof hides a part of the tree in which the asked keys could lie.");
  }
}
