package io.quorate.protocol.trie;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.VerificationException;
import io.quorate.protocol.wire.QueryWire;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds where two tries differ, at a cost that follows the differences and not the tries. */
public final class Comparison {
  private static final int MOST_WALKS = 128;
  private static final int MOST_BYTES = 8_000_000;

  private Comparison() {}

  /** The way from the top to the leaf that a key's bits lead to. */
  private record Walk(List<Inner> forks, Leaf leaf) {
    static Walk of(Trie trie, Bytes key, Predicate<Bytes> withAttachment) {
      List<Inner> forks = new ArrayList<>();
      Leaf leaf = trie.descend(trie.root(), key, forks);
      if (leaf.key().equals(key) && leaf.attachment() != null && withAttachment.test(key)) {
        trie.attachment(leaf);
      }
      return new Walk(forks, leaf);
    }

    /**
     * Returns a key for the leaf, and for each subtree beside the way, that the other walk did not
     * meet.
     */
    List<Bytes> unmatchedIn(Walk other) {
      Set<Hash> met = new HashSet<>(Set.of(other.leaf.hash()));
      other.forks.forEach(
          fork -> met.addAll(List.of(fork.hash(), fork.left().hash(), fork.right().hash())));
      List<Bytes> keys = new ArrayList<>();
      for (Inner fork : forks) {
        boolean aside = !Bits.isSet(leaf.key(), fork.crit());
        if (!met.contains(fork.child(aside).hash())) {
          keys.add(Bits.lowest(leaf.key(), fork.crit(), aside));
        }
      }
      if (!met.contains(leaf.hash())) {
        keys.add(leaf.key());
      }
      return keys;
    }
  }

  /**
   * Returns a proof of each trie that shows the same differences: all, or as many as a bounded
   * search finds.
   *
   * @param remote gives a part of the other trie that holds the way to a key
   */
  public static List<QueryWire.Proof> explore(
      Trie local, Function<Bytes, Trie> remote, Predicate<Bytes> withAttachment) {
    Recorder here = new Recorder();
    Recorder there = new Recorder();
    List<Bytes> keys = new ArrayList<>(List.of(Bytes.EMPTY.append(0)));
    Set<Bytes> known = new HashSet<>(keys);
    Trie shown;
    int walks = 0;
    do {
      Bytes key = keys.get(walks++);
      shown = remote.apply(key);
      Walk ours = Walk.of(local.observedBy(here), key, withAttachment);
      Walk theirs = Walk.of(shown.observedBy(there), key, withAttachment);
      Stream.concat(ours.unmatchedIn(theirs).stream(), theirs.unmatchedIn(ours).stream())
          .filter(known::add)
          .forEach(keys::add);
    } while (walks < Math.min(keys.size(), MOST_WALKS) && here.size() + there.size() < MOST_BYTES);
    return List.of(here.proofOf(local), there.proofOf(shown));
  }

  /** Returns the keys for which two shown tries are proved to hold different things, in order. */
  public static List<Bytes> differingKeys(Trie one, Trie other) {
    SortedSet<Bytes> keys = new TreeSet<>();
    Deque<Node> todo = new ArrayDeque<>(List.of(one.root(), other.root()));
    while (!todo.isEmpty()) {
      Node node = todo.pop();
      if (node instanceof Inner fork) {
        todo.push(fork.left());
        todo.push(fork.right());
      } else if (node instanceof Leaf leaf) {
        keys.add(leaf.key());
      }
    }
    return keys.stream().filter(key -> differs(one, other, key)).toList();
  }

  private static boolean differs(Trie one, Trie other, Bytes key) {
    try {
      return !Optional.ofNullable(one.find(key))
          .map(Leaf::hash)
          .equals(Optional.ofNullable(other.find(key)).map(Leaf::hash));
    } catch (VerificationException hidden) {
      return false;
    }
  }
}
