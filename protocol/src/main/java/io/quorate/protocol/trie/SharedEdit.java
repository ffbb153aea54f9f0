package io.quorate.protocol.trie;

import java.util.List;
import java.util.concurrent.RecursiveTask;

/** Puts sorted leaves into a subtree, its two sides at once, and returns it hashed. */
final class SharedEdit extends RecursiveTask<Node> {
  /** Keys that part from the rest one at a time must not deepen the stack without end. */
  private static final int DEEPEST = 32;

  private final Trie base;
  private final Node top;
  private final List<Leaf> puts;
  private final int depth;

  SharedEdit(Trie base, Node top, List<Leaf> puts, int depth) {
    this.base = base;
    this.top = top;
    this.puts = puts;
    this.depth = depth;
  }

  @Override
  protected Node compute() {
    Editor editor = new Editor(base, top);
    if (puts.size() >= Trie.WORTH_SHARING && depth < DEEPEST) {
      // With the first and the last beneath it, the top fork is on the way to all between.
      editor.put(puts.get(0));
      editor.put(puts.get(puts.size() - 1));
      if (editor.root() instanceof Inner fork) {
        int middle = 0;
        while (middle < puts.size() && !Bits.isSet(puts.get(middle).key(), fork.crit())) {
          middle++;
        }
        var left = new SharedEdit(base, fork.left(), puts.subList(0, middle), depth + 1);
        var right =
            new SharedEdit(base, fork.right(), puts.subList(middle, puts.size()), depth + 1);
        invokeAll(left, right);
        return Inner.of(fork.crit(), left.join(), right.join());
      }
    }
    puts.forEach(editor::put);
    return editor.seal();
  }
}
