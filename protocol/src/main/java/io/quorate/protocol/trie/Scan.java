package io.quorate.protocol.trie;

import io.quorate.protocol.Bytes;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;

/** Walks a range in key order. What it opens on the way proves that it missed nothing. */
final class Scan implements Iterator<Leaf> {
  private final Trie trie;
  private final Range range;
  // The forks whose right side is still to come, deepest last. The leaf last reached is beneath
  // all.
  private final List<Inner> pending = new ArrayList<>();
  private Leaf last;
  private boolean ready;

  Scan(Trie trie, Range range) {
    this.trie = trie;
    this.range = range;
    Bytes from = range.from();
    List<Inner> path = new ArrayList<>();
    last = trie.descend(trie.root(), from, path);
    int parting = Bits.firstDifference(from, last.key());
    for (Inner fork : path) {
      if (fork.crit() > parting) {
        // This whole subtree lies on one side of the range's start.
        if (!Bits.isSet(from, parting) && beginsInRange(fork, false)) {
          last = leftmost(fork);
        }
        break;
      }
      if (!Bits.isSet(from, fork.crit())) {
        pending.add(fork);
      }
    }
    ready = range.contains(last.key());
  }

  @Override
  public boolean hasNext() {
    while (!ready && !pending.isEmpty()) {
      Inner fork = pending.remove(pending.size() - 1);
      if (!beginsInRange(fork, true)) {
        pending.clear();
        break;
      }
      last = leftmost(fork.right());
      ready = range.contains(last.key());
    }
    return ready;
  }

  @Override
  public Leaf next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    ready = false;
    return last;
  }

  private Leaf leftmost(Node subtree) {
    return trie.descend(subtree, Bytes.EMPTY, pending);
  }

  private boolean beginsInRange(Inner fork, boolean onRight) {
    return Bits.lowest(last.key(), fork.crit(), onRight).compareTo(range.to()) < 0;
  }
}
