package io.quorate.machine;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.machine.wasm.Program;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Hash;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Blobs;
import io.quorate.protocol.state.HeldValue;
import io.quorate.protocol.state.LeafLookup;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.Tally;
import io.quorate.protocol.trie.Attachment;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Trie;
import io.quorate.protocol.tx.Fuel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One command's metered access to the state, which it can undo. A key is always read before it is
 * written, so the fuel also pays for the walk that the block's end makes to it. No price depends on
 * what the block did to other keys, unless the command asks for a range.
 */
final class MeteredState implements LeafLookup {
  /** A long value that this block wrote, and that a read proof therefore need not carry. */
  record Written(Bytes content) implements Attachment {
    @Override
    public Bytes load() {
      return content;
    }
  }

  /** What a leaf that the block's end makes is taken to hold. */
  private static final int NEW_RECORD_BYTES = 8;

  private final Workspace space;
  private final Meter meter;
  private final Deque<Runnable> undo = new ArrayDeque<>();

  MeteredState(Workspace space, Meter meter) {
    this.space = space;
    this.meter = meter;
  }

  Meter meter() {
    return meter;
  }

  void charge(long fuel) {
    meter.charge(fuel);
  }

  /** Of a path's leaf, only the value is up to date. */
  @Override
  @CanIgnoreReturnValue
  public @Nullable Leaf find(Bytes key) {
    return current(key, base(key));
  }

  /** Returns a leaf as it was before the block. */
  @Nullable Leaf base(Bytes key) {
    return space.base().find(key, meter);
  }

  @Override
  public boolean hasAny(Range range) {
    return !scan(range, 1).isEmpty();
  }

  /**
   * As {@link #hasAny}, but before the block. Unlike that, it does not make a command wait for all
   * lanes.
   */
  boolean hadAny(Range range) {
    return metered().scan(range).iterator().hasNext();
  }

  /** Returns the tally beneath a path that has been looked up, but for its count of children. */
  Tally beneath(Bytes key) {
    return space.whole().directories().beneath(key);
  }

  /** Returns the first of the system's leaves in a range, in order. */
  List<Leaf> scan(Range range, long most) {
    List<Leaf> leaves = new ArrayList<>();
    walk(
        range,
        (key, leaf) -> {
          if (leaf != null) {
            leaves.add(leaf);
          }
          return leaves.size() < most;
        });
    return leaves;
  }

  /**
   * Hands over in order each key of a range that had a leaf or has been touched since, with what
   * {@link #find} would give, for as long as the taker returns true.
   */
  void walk(Range range, BiPredicate<Bytes, @Nullable Leaf> taker) {
    Overlay whole = space.whole();
    Iterator<Leaf> before = metered().scan(range).iterator();
    Leaf ahead = null;
    for (Bytes from = range.from(); ; ) {
      ahead = ahead == null && before.hasNext() ? before.next() : ahead;
      Bytes key = whole.firstTouched(from);
      Leaf old = null;
      if (ahead != null && (key == null || ahead.key().compareTo(key) <= 0)) {
        key = ahead.key();
        old = ahead;
        ahead = null;
      } else if (key != null && range.contains(key)) {
        charge((long) Fuel.STEP + key.size());
      } else {
        return;
      }
      if (!taker.test(key, current(key, old))) {
        return;
      }
      from = key.append(0);
    }
  }

  /** Returns the value that a leaf holds. */
  Bytes value(Leaf leaf, HeldValue held) {
    return held.read(() -> attachment(leaf, held.size()));
  }

  /** Loads an attachment of the size that its record states. The caller must check it. */
  Bytes attachment(Leaf leaf, int size) {
    charge((long) Fuel.STEP + leaf.key().size() + size);
    return leaf.attachment() instanceof Written fresh
        ? fresh.content()
        : space.base().trie().attachment(leaf);
  }

  /**
   * As {@link #attachment}, for a module that nodes keep compiled. That is free, as a limit on all
   * such modules bounds what they add to a read proof.
   */
  Bytes keptModule(Leaf leaf) {
    return leaf.attachment() instanceof Written fresh ? fresh.content() : space.base().module(leaf);
  }

  /** Keeps a program compiled until the block ends, and returns it. */
  @CanIgnoreReturnValue
  Program hold(Program program) {
    space.base().hold(program);
    return program;
  }

  /** Returns the root of the state before the block. */
  Hash baseRoot() {
    return space.base().trie().hash();
  }

  Bytes blob(Leaf leaf) {
    return Blobs.checked(leaf, attachment(leaf, Blobs.size(leaf)));
  }

  void putBlob(Bytes key, Bytes content) {
    charge((long) Fuel.STORED_BYTE * content.size());
    store(new Leaf(key, Blobs.record(content), new Written(content)));
  }

  /** Writes a leaf whose key has not been read. */
  void store(Leaf leaf) {
    find(leaf.key());
    put(leaf);
  }

  /** Deletes a leaf whose key has not been read, if there is one. */
  void discard(Bytes key) {
    if (find(key) != null) {
      delete(key);
    }
  }

  void put(Leaf leaf) {
    chargeStoring(leaf.key().size() + leaf.record().size());
    undo.push(space.write(leaf.key(), new Workspace.Cell(leaf)));
  }

  void delete(Bytes key) {
    charge(Fuel.STEP);
    undo.push(space.write(key, new Workspace.Cell(null)));
  }

  /** Has the block's end bring a change into the ancestors' leaves, and pays for that now. */
  void carry(KeyPath path, Tally change, boolean deletion) {
    List<KeyPath> lineage = path.lineage();
    for (KeyPath above : lineage) {
      if (!above.equals(path)) {
        reserve(above.key(), change.sum().bitLength() / Byte.SIZE);
      }
      if (deletion && (above.equals(path) || !above.isRoot())) {
        reserve(SystemKeys.removal(above), 0);
      }
    }
    undo.push(space.carry(new Workspace.Carry(lineage, change, deletion)));
  }

  void empty(Bytes directory) {
    charge(Fuel.STEP);
    undo.push(space.whole().directories().empty(directory));
  }

  void undo() {
    while (!undo.isEmpty()) {
      undo.pop().run();
    }
  }

  private @Nullable Leaf current(Bytes key, @Nullable Leaf before) {
    Workspace.Cell since = space.read(key);
    Leaf leaf = since == null ? before : since.leaf();
    if (since != null && leaf != null) {
      meter.opened(leaf);
    }
    return leaf;
  }

  private void reserve(Bytes key, int growth) {
    Leaf before = space.base().find(key, meter);
    chargeStoring(
        key.size() + (before == null ? NEW_RECORD_BYTES : before.record().size()) + growth);
  }

  private void chargeStoring(int bytes) {
    charge(Fuel.STEP + (long) Fuel.STORED_BYTE * bytes);
  }

  private Trie metered() {
    return space.base().trie().observedBy(meter);
  }
}
