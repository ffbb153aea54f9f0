package io.quorate.machine;

import static java.util.Objects.requireNonNull;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.HeldValue;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.state.Tally;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.tx.Fuel;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The tree of keys as one command sees it. Every change is carried to the ancestors' tallies. */
final class KeyTree {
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
    List<KeyPath> found = new ArrayList<>();
    view.walk(
        after == null ? all : new Range(after.key().append(0), all.to()),
        (key, leaf) -> {
          if (Entry.of(leaf).value() != null || view.beneath(key).valued() > 0) {
            found.add(KeyPath.fromKey(key));
          }
          return found.isEmpty();
        });
    return found.isEmpty() ? null : found.get(0);
  }

  List<ChangeLog.Change> changes() {
    return changes;
  }

  boolean hasValue(KeyPath path) {
    return Entry.of(view.find(path.key())).value() != null;
  }

  @Nullable Bytes get(KeyPath path) {
    Leaf leaf = view.find(path.key());
    HeldValue held = Entry.of(leaf).value();
    return held == null ? null : view.value(requireNonNull(leaf), held);
  }

  /**
   * Returns the tally of the key and its descendants in one lookup, or null if it does not exist.
   */
  @Nullable Tally total(KeyPath path) {
    Tally total = own(path).plus(view.beneath(path.key()));
    return total.valued() > 0 || path.isRoot() ? total : null;
  }

  void put(KeyPath path, Bytes value) {
    rights.checkWrite(path, code);
    Tally before = own(path);
    view.charge((long) Fuel.STORED_BYTE * value.size());
    HeldValue held = HeldValue.of(value);
    log(path.key(), value);
    view.put(
        new Leaf(
            path.key(),
            new Entry(height, held, Tally.NONE).encode(),
            held.isLong() ? new View.Written(value) : null));
    view.carry(path, tally(held, () -> value).plus(before.negated()), false);
  }

  /** Returns how many values were removed. */
  long delete(KeyPath path, boolean recursive) {
    rights.checkWrite(path, code);
    Tally own = own(path);
    Tally removed = recursive ? own.plus(view.beneath(path.key()).withChildren(0)) : own;
    if (removed.valued() == 0) {
      return 0;
    }
    remove(path.key(), own.valued() > 0, recursive);
    if (recursive) {
      view.walk(
          path.descendants(),
          (key, leaf) -> {
            remove(key, Entry.of(leaf).value() != null, true);
            return true;
          });
    }
    view.carry(path, removed.negated(), true);
    return removed.valued();
  }

  BigInteger parse(Bytes integer) {
    view.charge((long) Fuel.DIGIT * integer.size());
    return new BigInteger(integer.text());
  }

  private void remove(Bytes key, boolean value, boolean beneath) {
    if (value) {
      log(key, null);
      view.delete(key);
    }
    if (beneath && view.beneath(key).valued() > 0) {
      view.empty(key);
    }
  }

  private void log(Bytes key, @Nullable Bytes value) {
    view.charge(2L * Fuel.STEP + key.size());
    changes.add(new ChangeLog.Change(key, value));
  }

  /** Returns what a key's own value adds to its ancestors' tallies. */
  private Tally own(KeyPath path) {
    Leaf leaf = view.find(path.key());
    HeldValue held = Entry.of(leaf).value();
    return held == null ? Tally.NONE : tally(held, () -> view.value(requireNonNull(leaf), held));
  }

  private Tally tally(HeldValue held, Supplier<Bytes> value) {
    return held.isInteger()
        ? new Tally(0, 1, 0, parse(value.get()))
        : new Tally(0, 1, held.size() == 0 ? 0 : 1, BigInteger.ZERO);
  }
}
