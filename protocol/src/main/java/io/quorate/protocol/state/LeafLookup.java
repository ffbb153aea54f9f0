package io.quorate.protocol.state;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import java.util.Collection;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A shard's state, or the part of it that was proved. */
public interface LeafLookup {
  @Nullable Leaf find(Bytes key);

  boolean hasAny(Range range);

  static LeafLookup of(Collection<Leaf> leaves) {
    NavigableMap<Bytes, Leaf> byKey = new TreeMap<>();
    leaves.forEach(leaf -> byKey.put(leaf.key(), leaf));
    return new LeafLookup() {
      @Override
      public @Nullable Leaf find(Bytes key) {
        return byKey.get(key);
      }

      @Override
      public boolean hasAny(Range range) {
        return !byKey.subMap(range.from(), range.to()).isEmpty();
      }
    };
  }
}
