package io.quorate.machine;

import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Node;
import io.quorate.protocol.trie.Observer;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Fuel;

/** Counts a command's work, and ends the command when it passes its limit. */
final class Meter implements Observer {
  private final long limit;
  private long used;

  Meter(long limit) {
    this.limit = limit;
  }

  static Meter unlimited() {
    return new Meter(Long.MAX_VALUE);
  }

  void charge(long fuel) {
    if (fuel > limit - used) {
      used = limit;
      throw new CommandFailure(Code.OUT_OF_FUEL, "", limit);
    }
    used += fuel;
  }

  long left() {
    return limit - used;
  }

  long used() {
    return used;
  }

  @Override
  public void opened(Node node) {
    charge(
        node instanceof Leaf leaf
            ? (long) Fuel.STEP + leaf.key().size() + leaf.record().size()
            : Fuel.FORK);
  }
}
