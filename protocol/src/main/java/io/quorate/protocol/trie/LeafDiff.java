package io.quorate.protocol.trie;

import io.quorate.protocol.Bytes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Walks the leaves in which two tries differ, in key order. It passes over the subtrees that they
 * share, so its cost follows the differences. What it opens proves that it missed none.
 */
public final class LeafDiff {
  /** A key's leaf in each trie. One of them may have none. */
  public record Pair(Bytes key, @Nullable Leaf before, @Nullable Leaf after) {}

  private final Side before;
  private final Side after;
  private final Range range;

  public LeafDiff(Trie before, Trie after, Range range) {
    this.before = new Side(before, range.from());
    this.after = new Side(after, range.from());
    this.range = range;
  }

  /** Returns the next difference, or empty if the range has no more. */
  public Optional<Pair> next() {
    while (!before.todo.isEmpty() || !after.todo.isEmpty()) {
      if (!before.todo.isEmpty()
          && !after.todo.isEmpty()
          && before.todo.element().hash().equals(after.todo.element().hash())) {
        before.todo.pop();
        after.todo.pop();
        continue;
      }
      // The fork with the earlier bit is the larger subtree, and may hold the other.
      int old = before.crit();
      int now = after.crit();
      if (old == Bits.SAME && now == Bits.SAME) {
        return Optional.of(takeLowestLeaf()).filter(pair -> range.contains(pair.key()));
      }
      (old <= now ? before : after).split();
    }
    return Optional.empty();
  }

  private Pair takeLowestLeaf() {
    Bytes key =
        Stream.of(before, after)
            .flatMap(side -> Stream.ofNullable((Leaf) side.todo.peek()))
            .map(Leaf::key)
            .min(Comparator.naturalOrder())
            .orElseThrow();
    return new Pair(key, before.take(key), after.take(key));
  }

  /** What is still to come of one trie. */
  private static final class Side {
    final Trie trie;
    // Whole subtrees, the lowest first.
    final Deque<Node> todo = new ArrayDeque<>();

    Side(Trie trie, Bytes from) {
      this.trie = trie;
      List<Inner> path = new ArrayList<>();
      Leaf nearest = trie.descend(trie.root(), from, path);
      int parting = Bits.firstDifference(from, nearest.key());
      Node last = nearest;
      for (Inner fork : path) {
        if (fork.crit() > parting) {
          last = fork;
          break;
        }
        if (!Bits.isSet(from, fork.crit())) {
          todo.push(fork.right());
        }
      }
      // All of that last subtree lies on the same side of the start as the leaf in it.
      if (nearest.key().compareTo(from) >= 0) {
        todo.push(last);
      }
    }

    /** Opens the first subtree, and returns its bit, or {@link Bits#SAME} unless it is a fork. */
    int crit() {
      if (!todo.isEmpty()) {
        todo.push(trie.open(todo.pop()));
      }
      return todo.peek() instanceof Inner fork ? fork.crit() : Bits.SAME;
    }

    void split() {
      Inner fork = (Inner) todo.pop();
      todo.push(fork.right());
      todo.push(fork.left());
    }

    @Nullable Leaf take(Bytes key) {
      return todo.peek() instanceof Leaf leaf && leaf.key().equals(key) ? (Leaf) todo.pop() : null;
    }
  }
}
