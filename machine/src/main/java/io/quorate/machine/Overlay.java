package io.quorate.machine;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.trie.Attachment;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Trie;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The state while a block runs: the trie from before it, and what was written since. */
final class Overlay implements Workspace {
  private final BaseState base;
  private final NavigableMap<Bytes, Cell> written = new TreeMap<>();
  private final DirectoryTallies directories;

  Overlay(Trie before) {
    base = new BaseState(before);
    directories = new DirectoryTallies(base);
  }

  @Override
  public BaseState base() {
    return base;
  }

  @Override
  public @Nullable Cell read(Bytes key) {
    return written.get(key);
  }

  @Override
  @CanIgnoreReturnValue
  public Runnable write(Bytes key, Cell cell) {
    return Undo.put(written, key, cell);
  }

  @Override
  @CanIgnoreReturnValue
  public Runnable carry(Carry carry) {
    return directories.carry(carry);
  }

  @Override
  public Overlay whole() {
    return this;
  }

  DirectoryTallies directories() {
    return directories;
  }

  Map<Bytes, Cell> written(Range range) {
    return written.subMap(range.from(), range.to());
  }

  /**
   * Returns the lowest key from this one on that the block has changed, or changed something
   * beneath.
   */
  @Nullable Bytes firstTouched(Bytes from) {
    Bytes value = written.ceilingKey(from);
    Bytes directory = directories.first(from);
    return value == null || (directory != null && directory.compareTo(value) < 0)
        ? directory
        : value;
  }

  /**
   * Returns the next trie. This is the block's only hashing of the state, and the overlay's end.
   */
  Trie apply(long height) {
    directories.fold(written, height);
    List<Leaf> puts = new ArrayList<>();
    List<Bytes> deletes = new ArrayList<>();
    written.forEach(
        (key, cell) -> {
          Leaf leaf = cell.leaf();
          if (leaf == null) {
            deletes.add(key);
          } else {
            puts.add(settled(leaf));
          }
        });
    return base.trie().with(puts, deletes);
  }

  /** To the next block, a long value is one that its read proof must carry. */
  private static Leaf settled(Leaf leaf) {
    return leaf.attachment() instanceof MeteredState.Written fresh
        ? new Leaf(leaf.key(), leaf.record(), Attachment.of(fresh.content()))
        : leaf;
  }
}
