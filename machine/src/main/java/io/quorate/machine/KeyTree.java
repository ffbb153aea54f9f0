package io.quorate.machine;

import static java.util.Objects.requireNonNull;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.HeldValue;
import io.quorate.protocol.state.JobDefinition;
import io.quorate.protocol.state.Tally;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.tx.Code;
import io.quorate.protocol.tx.Fuel;
import io.quorate.protocol.tx.KeyAccess;
import io.quorate.protocol.tx.Outcome;
import io.quorate.protocol.wire.StateWire;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The tree of keys as one command sees it. Every change is carried to the ancestors' tallies. */
final class KeyTree {
  private static final StateWire.Chain OPEN = StateWire.Chain.newBuilder().setOpen(true).build();

  /** Takes the values of a scan, each of which is loaded only if it is asked for. */
  interface Scanner {
    /** Returns whether to go on. */
    boolean take(KeyPath key, int size, Supplier<Bytes> value);
  }

  private final KeyLocator locator;
  private final Rights rights;
  private final long height;
  private final @Nullable Hash code;
  private final List<ChangeLog.Change> changes;
  // The keys that a function has changed, each as it is now.
  private final Map<Bytes, Optional<Bytes>> functionWrites;

  KeyTree(KeyLocator locator, Rights rights, long height) {
    this(locator, rights, height, null, new ArrayList<>(), new TreeMap<>());
  }

  private KeyTree(
      KeyLocator locator,
      Rights rights,
      long height,
      @Nullable Hash code,
      List<ChangeLog.Change> changes,
      Map<Bytes, Optional<Bytes>> functionWrites) {
    this.locator = locator;
    this.rights = rights;
    this.height = height;
    this.code = code;
    this.changes = changes;
    this.functionWrites = functionWrites;
  }

  /** Returns the tree for the machine's own writes, which no right and no lock stops. */
  static KeyTree unchecked(MeteredState view, long height) {
    return new KeyTree(new KeyLocator(view, 0, null), new Rights(view, OPEN, null), height);
  }

  /** Returns the same tree as a function sees it, whose code may have grants of its own. */
  KeyTree inside(Hash function) {
    return new KeyTree(locator, rights, height, function, changes, functionWrites);
  }

  /** Returns the first child after a given one, or the very first. */
  @Nullable KeyPath nextChild(KeyPath parent, @Nullable KeyPath after) {
    Range all = parent.children();
    NavigableSet<Bytes> found = new TreeSet<>();
    for (MeteredState view : locator.of(KeyAccess.tree(parent))) {
      view.walk(
          after == null ? all : new Range(after.key().append(0), all.to()),
          (key, leaf) -> {
            boolean exists = Entry.of(leaf).value() != null || view.beneath(key).valued() > 0;
            if (exists) {
              found.add(key);
            }
            return !exists;
          });
    }
    return found.isEmpty() ? null : KeyPath.fromKey(found.first());
  }

  /** Hands over the values beneath a key that come after a given key, or all of them. */
  void scan(KeyPath parent, @Nullable KeyPath after, Scanner scanner) {
    List<MeteredState> views = locator.of(KeyAccess.tree(parent));
    if (views.size() > 1) {
      throw new CommandFailure(Code.TRAPPED, "it scanned the root of a tree with shards");
    }
    MeteredState view = views.get(0);
    Ranges all = Ranges.of(parent.descendants());
    for (Range rest : (after == null ? all : all.from(after.key().append(0))).list()) {
      view.walk(
          rest,
          (key, leaf) -> {
            HeldValue held = Entry.of(leaf).value();
            return held == null
                || scanner.take(
                    KeyPath.fromKey(key),
                    held.size(),
                    () -> view.value(requireNonNull(leaf), held));
          });
    }
  }

  /** Refuses a key that this shard cannot serve now. */
  void checkAtHome(KeyPath path) {
    if (!locator.of(path).equals(locator.home())) {
      throw new CommandFailure(KeyAccess.value(path).failure(Code.ELSEWHERE));
    }
  }

  /** Stores a job's result, with its submitter's rights and in that one's name. */
  void putResult(JobDefinition job, KeyPath path, Bytes value) {
    checkAtHome(path);
    new KeyTree(locator, rights.of(job.signer()), height).put(path, value);
    changes.add(
        new ChangeLog.Change(
            path.key(),
            value,
            new ChangeLog.Author(
                job.signer().toByteString(), job.id().envelope().bytes(), job.id().index())));
  }

  /** Returns the changes to this shard's own keys. */
  List<ChangeLog.Change> changes() {
    return changes;
  }

  /** Returns what functions have written, on any shard, and charges for storing that list. */
  List<Outcome.Write> functionWrites() {
    List<Outcome.Write> writes = new ArrayList<>();
    functionWrites.forEach(
        (key, value) -> {
          locator
              .home()
              .charge(
                  Fuel.STEP
                      + (long) Fuel.STORED_BYTE * (key.size() + value.map(Bytes::size).orElse(0)));
          writes.add(new Outcome.Write(KeyPath.fromKey(key), value));
        });
    return writes;
  }

  boolean hasValue(KeyPath path) {
    return Entry.of(locator.of(path).find(path.key())).value() != null;
  }

  @Nullable Bytes get(KeyPath path) {
    MeteredState view = locator.of(path);
    Leaf leaf = view.find(path.key());
    HeldValue held = Entry.of(leaf).value();
    return held == null ? null : view.value(requireNonNull(leaf), held);
  }

  /** As {@link #get}, for a key that must have a value. */
  Bytes require(KeyPath path) {
    Bytes value = get(path);
    if (value == null) {
      throw new CommandFailure(Code.ABSENT, path);
    }
    return value;
  }

  /**
   * Returns the tally of the key and its descendants in one lookup, or null if it does not exist.
   */
  @Nullable Tally total(KeyPath path) {
    Tally total = Tally.NONE;
    for (MeteredState view : locator.of(new KeyAccess(path, KeyAccess.Reach.SUM))) {
      total = total.plus(own(view, path)).plus(view.beneath(path.key()));
    }
    return total.valued() > 0 || path.isRoot() ? total : null;
  }

  void put(KeyPath path, Bytes value) {
    checkWrite(path);
    MeteredState view = locator.of(path);
    Tally before = own(view, path);
    view.charge((long) Fuel.STORED_BYTE * value.size());
    HeldValue held = HeldValue.of(value);
    log(view, path.key(), value);
    view.put(
        new Leaf(
            path.key(),
            new Entry(height, held, Tally.NONE).encode(),
            held.isLong() ? new MeteredState.Written(value) : null));
    view.carry(path, tally(held, () -> value).plus(before.negated()), false);
  }

  /** Returns how many values were removed. */
  long delete(KeyPath path, boolean recursive) {
    checkWrite(path);
    long removed = 0;
    for (MeteredState view : locator.of(recursive ? KeyAccess.tree(path) : KeyAccess.value(path))) {
      removed += delete(view, path, recursive);
    }
    return removed;
  }

  /** Makes a change that was worked out elsewhere. */
  void apply(ChangeLog.Change change) {
    if (change.value() != null) {
      put(KeyPath.fromKey(change.key()), change.value());
    } else {
      var unused = delete(KeyPath.fromKey(change.key()), false);
    }
  }

  BigInteger parse(Bytes integer) {
    locator.home().charge((long) Fuel.DIGIT * integer.size());
    return new BigInteger(integer.text());
  }

  private void checkWrite(KeyPath path) {
    locator.checkWritable(path);
    rights.checkWrite(path, code, locator.permits().of(path));
  }

  private long delete(MeteredState view, KeyPath path, boolean recursive) {
    Tally own = own(view, path);
    Tally removed = recursive ? own.plus(view.beneath(path.key()).withChildren(0)) : own;
    if (removed.valued() == 0) {
      return 0;
    }
    remove(view, path.key(), own.valued() > 0, recursive);
    if (recursive) {
      view.walk(
          path.descendants(),
          (key, leaf) -> {
            remove(view, key, Entry.of(leaf).value() != null, true);
            return true;
          });
    }
    view.carry(path, removed.negated(), true);
    return removed.valued();
  }

  private void remove(MeteredState view, Bytes key, boolean value, boolean beneath) {
    if (value) {
      log(view, key, null);
      view.delete(key);
    }
    if (beneath && view.beneath(key).valued() > 0) {
      view.empty(key);
    }
  }

  private void log(MeteredState view, Bytes key, @Nullable Bytes value) {
    view.charge(2L * Fuel.STEP + key.size());
    if (code != null || functionWrites.containsKey(key)) {
      functionWrites.put(key, Optional.ofNullable(value));
    }
    if (view.equals(locator.home())) {
      changes.add(new ChangeLog.Change(key, value));
    } else {
      locator.export(new ChangeLog.Change(key, value));
    }
  }

  /** Returns what a key's own value adds to its ancestors' tallies. */
  private Tally own(MeteredState view, KeyPath path) {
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
