package io.quorate.machine;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.state.HeldValue;
import io.quorate.protocol.trie.Attachment;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Fuel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One command's metered access to the overlay, which it can undo. A key is always read before it is
 * written, so the fuel also pays for the walk that the block's end makes to it.
 */
final class View {
  /** A long value that this block wrote, and that a witness therefore need not carry. */
  record Written(Bytes content) implements Attachment {
    @Override
    public Bytes load() {
      return content;
    }
  }

  private final NavigableMap<Bytes, Optional<Leaf>> written;
  private final Trie base;
  private final Meter meter;
  private final Deque<Runnable> undo = new ArrayDeque<>();

  View(Overlay overlay, Meter meter) {
    this.written = overlay.written();
    this.base = overlay.base().observedBy(meter);
    this.meter = meter;
  }

  Meter meter() {
    return meter;
  }

  void charge(long fuel) {
    meter.charge(fuel);
  }

  @CanIgnoreReturnValue
  @Nullable Leaf find(Bytes key) {
    Leaf before = base.find(key);
    Optional<Leaf> since = written.get(key);
    if (since == null) {
      return before;
    }
    since.ifPresent(meter::opened);
    return since.orElse(null);
  }

  /** Returns the range's first leaves, in order. */
  List<Leaf> scan(Range range, long most) {
    NavigableMap<Bytes, Optional<Leaf>> since =
        written.subMap(range.from(), true, range.to(), false);
    List<Leaf> leaves = new ArrayList<>();
    for (Iterator<Leaf> before = base.scan(range).iterator();
        leaves.size() < most && before.hasNext(); ) {
      Leaf leaf = before.next();
      if (!since.containsKey(leaf.key())) {
        leaves.add(leaf);
      }
    }
    int fromBefore = leaves.size();
    for (Optional<Leaf> leaf : since.values()) {
      if (leaves.size() - fromBefore == most) {
        break;
      }
      leaf.ifPresentOrElse(meter::opened, () -> charge(Fuel.STEP));
      leaf.ifPresent(leaves::add);
    }
    return leaves.stream().sorted(Comparator.comparing(Leaf::key)).limit(most).toList();
  }

  /** Returns the value that a leaf holds. */
  Bytes value(Leaf leaf, HeldValue held) {
    return held.read(() -> attachment(leaf, held.size()));
  }

  /** Loads an attachment of the size that its record states. The caller must check it. */
  Bytes attachment(Leaf leaf, int size) {
    charge((long) Fuel.STEP + leaf.key().size() + size);
    return leaf.attachment() instanceof Written fresh ? fresh.content() : base.attachment(leaf);
  }

  void put(Leaf leaf) {
    charge(Fuel.STEP + (long) Fuel.STORED_BYTE * (leaf.key().size() + leaf.record().size()));
    write(leaf.key(), Optional.of(leaf));
  }

  void delete(Bytes key) {
    charge(Fuel.STEP);
    write(key, Optional.empty());
  }

  void undo() {
    while (!undo.isEmpty()) {
      undo.pop().run();
    }
  }

  private void write(Bytes key, Optional<Leaf> leaf) {
    Optional<Leaf> earlier = written.put(key, leaf);
    undo.push(earlier == null ? () -> written.remove(key) : () -> written.put(key, earlier));
  }
}
