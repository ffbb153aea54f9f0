package io.quorate.evidence.state;

import static java.util.Objects.requireNonNull;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.Rule;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.trie.Inner;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Link;
import io.quorate.protocol.trie.Node;
import io.quorate.protocol.trie.Observer;
import io.quorate.protocol.trie.ProvedPage;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.wire.QueryWire;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * A whole state whose parts are fetched, each with its proof, when a walk first needs them. It is
 * for one thread at a time.
 */
public final class FetchedTrie implements Observer {
  /**
   * Past about this many bytes it forgets all that it has fetched, so that a long scan needs no
   * more memory than a short one.
   */
  private static final long MOST_BYTES = 64_000_000;

  private static final int NODE_BYTES = 250;

  private final Hash root;
  private final Function<Ranges, QueryWire.Proof> pages;
  private final Map<Hash, Node> known = new HashMap<>();
  private long bytes;
  private Ranges sought = Ranges.of();
  private int leavesReached;

  private FetchedTrie(Hash root, Function<Ranges, QueryWire.Proof> pages) {
    this.root = root;
    this.pages = pages;
  }

  /** Takes what gives the first page of some ranges, with its attachments. */
  public static Trie of(Hash root, Function<Ranges, QueryWire.Proof> pages) {
    FetchedTrie fetched = new FetchedTrie(root, pages);
    return new Trie(fetched.new Remote(root)).observedBy(fetched);
  }

  @Override
  public void seeking(Bytes key) {
    seeking(Range.only(key));
  }

  @Override
  public void seeking(Range range) {
    sought = Ranges.of(range);
    leavesReached = 0;
  }

  /**
   * A scan's first leaf may lie anywhere in its range. From the second on they come in order, and
   * nothing before one is needed again.
   */
  @Override
  public void opened(Node node) {
    if (node instanceof Leaf leaf && ++leavesReached > 1 && sought.contains(leaf.key())) {
      sought = sought.from(leaf.key());
    }
  }

  private ProvedPage fetch(Ranges ranges) {
    QueryWire.Proof proof = pages.apply(ranges);
    bytes += proof.getSerializedSize();
    return ProvedPage.verify(root, ranges, proof);
  }

  private void learn(Node top) {
    for (Deque<Node> todo = new ArrayDeque<>(List.of(top)); !todo.isEmpty(); bytes += NODE_BYTES) {
      Node node = todo.pop();
      if (node instanceof Inner fork) {
        known.put(
            fork.hash(),
            fork.over(new Remote(fork.left().hash()), new Remote(fork.right().hash())));
        todo.push(fork.left());
        todo.push(fork.right());
      } else if (node instanceof Leaf leaf) {
        known.put(
            leaf.hash(),
            leaf.attachment() != null
                ? leaf
                : new Leaf(leaf.key(), leaf.record(), () -> attachment(leaf.key())));
      }
    }
  }

  private Bytes attachment(Bytes key) {
    ProvedPage page = fetch(Ranges.of(Range.only(key)));
    return page.attachment(requireNonNull(page.find(key)));
  }

  private final class Remote implements Link {
    private final Hash hash;

    Remote(Hash hash) {
      this.hash = hash;
    }

    @Override
    public Hash hash() {
      return hash;
    }

    @Override
    public Node load() {
      for (Ranges rest = sought; !known.containsKey(hash); ) {
        if (rest.isEmpty()) {
          throw new VerificationException(
              Rule.PROOF_COMPLETE, "The proofs hide the subtree %s, which is needed.", hash);
        }
        if (bytes > MOST_BYTES) {
          known.clear();
          bytes = 0;
        }
        ProvedPage page = fetch(rest);
        learn(page.root());
        rest = page.rest();
      }
      return requireNonNull(known.get(hash));
    }
  }
}
