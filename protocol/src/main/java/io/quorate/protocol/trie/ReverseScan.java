package io.quorate.protocol.trie;

import io.quorate.protocol.Bytes;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;

/** As {@link Scan}, from the highest key down. */
final class ReverseScan implements Iterator<Leaf> {
  private final Trie trie;
  private final Ranges range;
  // The forks whose left side is still to come, deepest last. The leaf last reached is beneath all.
  private final List<Inner> pending = new ArrayList<>();
  private Leaf last;
  private boolean ready;

  ReverseScan(Trie trie, Range range) {
    this.trie = trie;
    this.range = Ranges.of(range);
    Bytes to = range.to();
    List<Inner> path = new ArrayList<>();
    last = trie.descend(trie.root(), to, path);
    int parting = Bits.firstDifference(to, last.key());
    for (Inner fork : path) {
      if (fork.crit() > parting) {
        // This whole subtree lies on one side of the range's end.
        if (Bits.isSet(to, parting) && this.range.meet(last.key(), fork.crit(), true)) {
          last = rightmost(fork);
        }
        break;
      }
      if (Bits.isSet(to, fork.crit())) {
        pending.add(fork);
      }
    }
    ready = range.contains(last.key());
  }

  @Override
  public boolean hasNext() {
    while (!ready && !pending.isEmpty()) {
      Inner fork = pending.remove(pending.size() - 1);
      if (range.meet(last.key(), fork.crit(), false)) {
        last = rightmost(fork.left());
        ready = range.contains(last.key());
      }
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

  private Leaf rightmost(Node subtree) {
    Node node = trie.open(subtree);
    while (node instanceof Inner fork) {
      pending.add(fork);
      node = trie.open(fork.right());
    }
    return (Leaf) node;
  }
}
