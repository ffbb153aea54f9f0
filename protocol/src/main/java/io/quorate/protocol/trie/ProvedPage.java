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
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The leaves that a trie has in some ranges, all of them. Holding one is the evidence. */
public final class ProvedPage {
  private final Trie shown;
  private final QueryWire.Proof proof;
  private final PageQuery query;
  private final NavigableMap<Bytes, Leaf> leaves;
  private final Bytes cursor;
  private final boolean withholds;
  private final Ranges covered;
  private final Map<Bytes, Bytes> loaded = new TreeMap<>();

  private ProvedPage(PageQuery query, QueryWire.Proof proof, Trie shown) {
    Bytes given = Bytes.of(proof.getCursor());
    if (given.size() > Limits.CURSOR_BYTES) {
      throw new VerificationException(
          Rule.WELL_FORMED, "The page's cursor is longer than any key.");
    }
    NavigableMap<Bytes, Leaf> found = collect(shown, query.upTo(given));
    this.withholds = found.values().stream().anyMatch(Leaf::isWithheld);
    found.keySet().removeIf(Predicate.not(query.upTo(given)::contains));
    // Each page must finish a range or show a leaf, or a node could keep a client paging for ever.
    if (found.isEmpty() && query.beyond(given).list().size() == query.ranges().list().size()) {
      throw new VerificationException(
          Rule.PROOF_COMPLETE, "The page ends before it has shown anything.");
    }
    this.shown = shown;
    this.proof = proof;
    this.query = query;
    this.leaves = query.reverse() ? found.descendingMap() : found;
    while (leaves.size() > query.limit()) {
      leaves.pollLastEntry();
    }
    this.cursor =
        leaves.size() == query.limit() ? query.cursorAfter(leaves.lastEntry().getValue()) : given;
    this.covered = query.upTo(cursor);
  }

  /** The one verifier for values, absence and listings. The query is the caller's own. */
  public static ProvedPage verify(Hash root, PageQuery query, QueryWire.Proof proof) {
    return new ProvedPage(query, proof, ShownTrie.under(root, proof));
  }

  public static ProvedPage verify(Hash root, Ranges asked, QueryWire.Proof proof) {
    return verify(root, new PageQuery(asked, PageQuery.Content.RECORDS), proof);
  }

  /** As {@link #verify}, for a page that {@link #redacted} made. */
  public static ProvedPage verifyRedacted(Hash root, PageQuery query, QueryWire.Proof proof) {
    return new ProvedPage(query, proof, ShownTrie.checkRoot(root, ShownTrie.readRedacted(proof)));
  }

  /** Returns the leaves in the order that was asked for. */
  public List<Leaf> leaves() {
    return List.copyOf(leaves.values());
  }

  /** Returns the proof as it came. */
  public QueryWire.Proof proof() {
    return proof;
  }

  /** Whether it is whole and withholds no record, as are the pages of a receipt of version 1. */
  public boolean isPlain() {
    return cursor.isEmpty() && !withholds;
  }

  /** Returns the page as an honest node gives it, with the attachments that have been loaded. */
  public QueryWire.Proof least() {
    Recorder needed = new Recorder();
    leaves.values().forEach(leaf -> keepAttachment(leaf, needed));
    return Recorder.prove(
        ShownTrie.read(needed.proofOf(shown).toBuilder().setNodes(proof.getNodes()).build()),
        query);
  }

  /**
   * Returns the least proof of the same leaves, with the attachments that have been loaded. Of a
   * leaf that is shown only to prove where a range ends, it withholds the record.
   */
  public QueryWire.Proof redacted() {
    Recorder needed = new Recorder();
    Trie observed = shown.observedBy(needed);
    Bytes end =
        cursor.isEmpty()
            ? cursor
            : !leaves.isEmpty()
                ? query.cursorAfter(leaves.lastEntry().getValue())
                : query.cursorAfter(
                    query
                        .rangesInOrder()
                        .get(query.ranges().list().size() - rest().list().size() - 1));
    Ranges kept = query.upTo(end);
    kept.list()
        .forEach(
            range -> query.scan(observed, range).forEach(leaf -> keepAttachment(leaf, needed)));
    return needed
        .proofOf(
            shown, leaf -> query.content() == PageQuery.Content.KEYS || !kept.contains(leaf.key()))
        .toBuilder()
        .setCursor(end.toByteString())
        .build();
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
    return loaded.computeIfAbsent(leaf.key(), key -> shown.attachment(leaf));
  }

  /** Returns the part of the asked ranges that is left for the next page. */
  public Ranges rest() {
    return query.beyond(cursor);
  }

  private void keepAttachment(Leaf leaf, Recorder recorder) {
    Optional.ofNullable(loaded.get(leaf.key()))
        .ifPresent(content -> recorder.loaded(leaf, content));
  }

  /** Returns all the shown leaves, and throws unless no hidden one could lie in the ranges. */
  private static NavigableMap<Bytes, Leaf> collect(Trie shown, Ranges covered) {
    NavigableMap<Bytes, Leaf> leaves = new TreeMap<>();
    // Forks with their parents before them, so that going backwards meets children first.
    List<Inner> forks = new ArrayList<>();
    Deque<Node> todo = new ArrayDeque<>(List.of(shown.root()));
    while (!todo.isEmpty()) {
      Node node = todo.pop();
      if (node instanceof Inner fork) {
        forks.add(fork);
        todo.push(fork.right());
        todo.push(fork.left());
      } else if (node instanceof Leaf leaf) {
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
      keyBeneath.put(fork, check(covered, fork.crit(), left, right));
    }
    return leaves;
  }

  /** Checks a fork, given a shown key from each side that has one, and returns one of them. */
  private static Bytes check(
      Ranges covered, int crit, @Nullable Bytes left, @Nullable Bytes right) {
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
