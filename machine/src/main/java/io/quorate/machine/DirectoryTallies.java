package io.quorate.machine;

import static java.util.Objects.requireNonNull;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.state.Tally;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.wire.StateWire;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The tallies of the directories beneath which a block has changed something. They enter their
 * leaves only at the block's end, so two writes never conflict over a shared ancestor. Until then
 * their counts of children are those from before the block.
 */
final class DirectoryTallies {
  private final BaseState base;
  private final NavigableMap<Bytes, Tally> tallies = new TreeMap<>();
  private final List<List<KeyPath>> deleted = new ArrayList<>();

  DirectoryTallies(BaseState base) {
    this.base = base;
  }

  Tally beneath(Bytes key) {
    Tally tally = tallies.get(key);
    return tally != null ? tally : Entry.of(base.find(key)).beneath();
  }

  @Nullable Bytes first(Bytes from) {
    return tallies.ceilingKey(from);
  }

  Runnable carry(Workspace.Carry carry) {
    List<KeyPath> above = carry.lineage().subList(1, carry.lineage().size());
    List<Bytes> fresh = new ArrayList<>(0);
    for (KeyPath path : above) {
      if (tallies.put(path.key(), beneath(path.key()).plus(carry.change())) == null) {
        fresh.add(path.key());
      }
    }
    if (carry.deletion()) {
      deleted.add(carry.lineage());
    }
    // By subtracting, as keeping each earlier sum would take memory that no fuel has paid for.
    return () -> {
      above.forEach(path -> tallies.merge(path.key(), carry.change().negated(), Tally::plus));
      fresh.forEach(tallies::remove);
      if (carry.deletion()) {
        deleted.remove(deleted.size() - 1);
      }
    };
  }

  /** Takes it that nothing is left beneath a key. Its ancestors are not told. */
  Runnable empty(Bytes key) {
    return Undo.put(tallies, key, Tally.NONE.withChildren(beneath(key).children()));
  }

  /**
   * Makes the written values into whole leaves, and adds those of their ancestors and of the
   * removals.
   */
  void fold(NavigableMap<Bytes, Workspace.Cell> written, long height) {
    List<Bytes> touched = new ArrayList<>(written.headMap(SystemKeys.CHAIN).keySet());
    tallies.keySet().stream().filter(key -> !written.containsKey(key)).forEach(touched::add);
    // A path's key is above its parent's, so going down meets children first.
    touched.sort(Comparator.reverseOrder());
    for (Bytes key : touched) {
      Leaf before = base.find(key);
      Leaf after = leaf(key, before, written.get(key), height);
      written.put(key, new Workspace.Cell(after));
      if ((before == null) != (after == null)) {
        tallies.merge(
            KeyPath.fromKey(key).parent().key(),
            Tally.NONE.withChildren(after == null ? -1 : 1),
            Tally::plus);
      }
    }
    // These let a client prove how long a key has been absent, without reading every block since.
    Bytes removal = Bytes.of(StateWire.Removal.newBuilder().setHeight(height).build());
    for (List<KeyPath> lineage : deleted) {
      for (KeyPath path : lineage) {
        if (path.equals(lineage.get(0)) || requireNonNull(written.get(path.key())).leaf() == null) {
          Bytes bucket = SystemKeys.removal(path);
          written.put(bucket, new Workspace.Cell(new Leaf(bucket, removal)));
        }
      }
    }
  }

  private @Nullable Leaf leaf(
      Bytes key, @Nullable Leaf before, Workspace.@Nullable Cell since, long height) {
    Tally beneath = beneath(key);
    Leaf holder = since == null ? before : since.leaf();
    if (since != null && holder != null && beneath.children() == 0) {
      return holder;
    }
    Entry own = Entry.of(holder);
    Entry entry = new Entry(height, own.value(), beneath, own.valueHeight());
    return entry.exists() || key.equals(KeyPath.ROOT.key())
        ? new Leaf(key, entry.encode(), holder == null ? null : holder.attachment())
        : null;
  }
}
