package io.quorate.evidence.state;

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
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A whole state whose parts are fetched, each with its proof, when a walk first needs them. It is
 * for one thread at a time.
 */
final class FetchedTrie implements Observer {
  private final ProvedState state;
  private final Map<Hash, Node> known = new HashMap<>();
  private Ranges sought = Ranges.of();

  private FetchedTrie(ProvedState state) {
    this.state = state;
  }

  static Trie of(ProvedState state) {
    FetchedTrie fetched = new FetchedTrie(state);
    return new Trie(fetched.new Remote(state.header().appHash())).observedBy(fetched);
  }

  @Override
  public void seeking(Bytes key) {
    seeking(Range.only(key));
  }

  @Override
  public void seeking(Range range) {
    sought = Ranges.of(range);
  }

  @Override
  public void opened(Node node) {}

  private void learn(Node top) {
    for (Deque<Node> todo = new ArrayDeque<>(List.of(top)); !todo.isEmpty(); ) {
      Node node = todo.pop();
      if (node instanceof Inner fork) {
        known.put(
            fork.hash(),
            fork.over(new Remote(fork.left().hash()), new Remote(fork.right().hash())));
        todo.push(fork.left());
        todo.push(fork.right());
      } else if (node instanceof Leaf leaf) {
        known.put(
            leaf.hash(), new Leaf(leaf.key(), leaf.record(), () -> state.attachment(leaf.key())));
      }
    }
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
      while (!known.containsKey(hash)) {
        if (sought.isEmpty()) {
          throw new VerificationException(
              Rule.PROOF_COMPLETE, "The proofs hide the subtree %s, which is needed.", hash);
        }
        ProvedPage page = state.page(sought);
        learn(page.root());
        sought = page.rest();
      }
      return known.get(hash);
    }
  }
}
