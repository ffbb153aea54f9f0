package io.quorate.protocol.trie;

import io.quorate.protocol.Bytes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Applies a batch of changes. It copies a fork once, as a draft, and then changes it in place. */
final class Editor {
  private final Trie base;
  private final List<Inner> path = new ArrayList<>();
  private Node root;

  /** Begins at any subtree of a trie. */
  Editor(Trie base, Node root) {
    this.base = base;
    this.root = root;
  }

  /** Returns the top node, which may be a draft. */
  Node root() {
    return root;
  }

  void put(Leaf leaf) {
    Bytes key = leaf.key();
    int crit = Bits.firstDifference(key, descend(key).key());
    if (crit == Bits.SAME) {
      replace(key, path.size(), leaf);
      return;
    }
    int depth = 0;
    while (depth < path.size() && path.get(depth).crit() < crit) {
      depth++;
    }
    Node others = depth == 0 ? root : side(path.get(depth - 1), key);
    replace(
        key,
        depth,
        Bits.isSet(key, crit) ? Inner.draft(crit, others, leaf) : Inner.draft(crit, leaf, others));
  }

  /** Removes a key that is there. */
  void delete(Bytes key) {
    descend(key);
    if (path.isEmpty()) {
      throw new IllegalStateException("A trie keeps at least one leaf.");
    }
    Inner parent = path.get(path.size() - 1);
    replace(key, path.size() - 1, parent.child(!Bits.isSet(key, parent.crit())));
  }

  /** Hashes the drafts, children first, and returns the root. */
  Node seal() {
    Deque<Inner> waiting = new ArrayDeque<>();
    if (root instanceof Inner top && top.isDraft()) {
      waiting.push(top);
    }
    while (!waiting.isEmpty()) {
      Inner next = waiting.element();
      if (next.left() instanceof Inner left && left.isDraft()) {
        waiting.push(left);
      } else if (next.right() instanceof Inner right && right.isDraft()) {
        waiting.push(right);
      } else {
        waiting.pop().seal();
      }
    }
    return root;
  }

  private Leaf descend(Bytes key) {
    path.clear();
    return base.descend(root, key, path);
  }

  /** Hangs a subtree beneath the first {@code depth} forks of the key's path. */
  private void replace(Bytes key, int depth, Node subtree) {
    Node child = subtree;
    for (int i = depth - 1; i >= 0; i--) {
      Inner fork = path.get(i);
      boolean onRight = Bits.isSet(key, fork.crit());
      if (fork.isDraft()) {
        fork.set(onRight, child);
        return;
      }
      child =
          onRight
              ? Inner.draft(fork.crit(), fork.left(), child)
              : Inner.draft(fork.crit(), child, fork.right());
    }
    root = child;
  }

  private static Node side(Inner fork, Bytes key) {
    return fork.child(Bits.isSet(key, fork.crit()));
  }
}
