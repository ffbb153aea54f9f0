package io.quorate.machine;

import static java.util.Objects.requireNonNull;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.HeldValue;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.SystemRecords;
import io.quorate.protocol.state.Tally;
import io.quorate.protocol.trie.Attachment;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.tx.Fuel;
import io.quorate.protocol.wire.StateWire;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The tree of keys as one command sees it. Every change keeps the ancestors' tallies right. */
final class KeyTree {
  /** A path's leaf, if it has one, with its record decoded. */
  private record Slot(KeyPath path, @Nullable Leaf leaf, Entry entry) {
    @Nullable Attachment attachment() {
      return leaf == null ? null : leaf.attachment();
    }
  }

  private final View view;
  private final Rights rights;
  private final long height;
  private final @Nullable Hash code;
  private final List<ChangeLog.Change> changes;

  KeyTree(View view, Rights rights, long height) {
    this(view, rights, height, null, new ArrayList<>());
  }

  private KeyTree(
      View view, Rights rights, long height, @Nullable Hash code, List<ChangeLog.Change> changes) {
    this.view = view;
    this.rights = rights;
    this.height = height;
    this.code = code;
    this.changes = changes;
  }

  /** Returns the same tree as a function sees it, whose code may have grants of its own. */
  KeyTree inside(Hash function) {
    return new KeyTree(view, rights, height, function, changes);
  }

  /** Returns the first child after a given one, or the very first. */
  @Nullable KeyPath nextChild(KeyPath parent, @Nullable KeyPath after) {
    Range all = parent.children();
    return view.scan(after == null ? all : new Range(after.key().append(0), all.to()), 1).stream()
        .map(leaf -> KeyPath.fromKey(leaf.key()))
        .findAny()
        .orElse(null);
  }

  List<ChangeLog.Change> changes() {
    return changes;
  }

  boolean hasValue(KeyPath path) {
    return slot(path).entry().value() != null;
  }

  @Nullable Bytes get(KeyPath path) {
    Slot slot = slot(path);
    HeldValue held = slot.entry().value();
    return held == null ? null : view.value(requireNonNull(slot.leaf()), held);
  }

  /** Returns the tally of the key and its descendants in one lookup, or null if it has no leaf. */
  @Nullable Tally total(KeyPath path) {
    Slot slot = slot(path);
    return slot.leaf() == null ? null : own(slot).plus(slot.entry().beneath());
  }

  void put(KeyPath path, Bytes value) {
    rights.checkWrite(path, code);
    Slot slot = slot(path);
    view.charge((long) Fuel.STORED_BYTE * value.size());
    HeldValue held = HeldValue.of(value);
    Tally change = tally(held, () -> value).plus(own(slot).negated());
    log(path.key(), value);
    replace(
        slot,
        new Entry(height, held, slot.entry().beneath()),
        held.isLong() ? new View.Written(value) : null,
        change);
  }

  /** Returns how many values were removed. */
  long delete(KeyPath path, boolean recursive) {
    rights.checkWrite(path, code);
    Slot slot = slot(path);
    Tally beneath = slot.entry().beneath();
    Tally removed = recursive ? own(slot).plus(beneath) : own(slot);
    if (removed.valued() == 0) {
      return 0;
    }
    if (slot.entry().value() != null) {
      log(path.key(), null);
    }
    noteRemoval(path);
    if (recursive) {
      for (Leaf descendant : view.scan(path.descendants(), Long.MAX_VALUE)) {
        if (Entry.decode(descendant.record()).value() != null) {
          log(descendant.key(), null);
        }
        view.delete(descendant.key());
      }
    }
    replace(
        slot, new Entry(height, null, recursive ? Tally.NONE : beneath), null, removed.negated());
    return removed.valued();
  }

  BigInteger parse(Bytes integer) {
    view.charge((long) Fuel.DIGIT * integer.size());
    return new BigInteger(integer.text());
  }

  /** Writes a path's entry, and carries the change of its tally up to the root. */
  private void replace(Slot slot, Entry entry, @Nullable Attachment attachment, Tally change) {
    long moreChildren = write(slot, entry, attachment);
    List<KeyPath> lineage = slot.path().lineage();
    for (KeyPath path : lineage.subList(1, lineage.size())) {
      Slot ancestor = slot(path);
      Tally beneath = ancestor.entry().beneath().plus(change.withChildren(moreChildren));
      moreChildren =
          write(
              ancestor,
              new Entry(height, ancestor.entry().value(), beneath, ancestor.entry().valueHeight()),
              ancestor.attachment());
    }
  }

  /** Returns by how many children the parent grows. */
  private long write(Slot slot, Entry entry, @Nullable Attachment attachment) {
    if (entry.exists() || slot.path().isRoot()) {
      view.put(new Leaf(slot.path().key(), entry.encode(), attachment));
      return slot.leaf() == null ? 1 : 0;
    }
    view.delete(slot.path().key());
    noteRemoval(slot.path());
    return -1;
  }

  /** Lets a client prove how long a key has been absent, without reading every block since. */
  private void noteRemoval(KeyPath path) {
    Bytes bucket = SystemKeys.removal(path);
    if (SystemRecords.removal(view.find(bucket)) != height) {
      view.put(
          new Leaf(bucket, Bytes.of(StateWire.Removal.newBuilder().setHeight(height).build())));
    }
  }

  private void log(Bytes key, @Nullable Bytes value) {
    view.charge(2L * Fuel.STEP + key.size());
    changes.add(new ChangeLog.Change(key, value));
  }

  private Slot slot(KeyPath path) {
    Leaf leaf = view.find(path.key());
    return new Slot(path, leaf, leaf == null ? Entry.NONE : Entry.decode(leaf.record()));
  }

  /** Returns what a key's own value adds to its ancestors' tallies. */
  private Tally own(Slot slot) {
    HeldValue held = slot.entry().value();
    return held == null
        ? Tally.NONE
        : tally(held, () -> view.value(requireNonNull(slot.leaf()), held));
  }

  private Tally tally(HeldValue held, Supplier<Bytes> value) {
    return held.isInteger()
        ? new Tally(0, 1, 0, parse(value.get()))
        : new Tally(0, 1, held.size() == 0 ? 0 : 1, BigInteger.ZERO);
  }
}
