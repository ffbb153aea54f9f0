package io.quorate.store;

import static java.util.Objects.requireNonNull;

import io.quorate.protocol.ByteReader;
import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.trie.Attachment;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Trie;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A block's changes as one row. A value is in it only if the block overwrote it again: the state
 * has the others.
 */
final class StoredChanges {
  private static final int DELETED = 0;
  private static final int IN_STATE = 1;
  private static final int HERE = 2;

  private StoredChanges() {}

  static byte[] encode(List<Leaf> changes) {
    Map<Bytes, Bytes> last = new HashMap<>();
    changes.forEach(change -> last.put(keyOf(change.key()), change.key()));
    ByteWriter out = new ByteWriter();
    for (Leaf change : changes) {
      Attachment value = change.attachment();
      out.sized(change.key()).sized(change.record());
      if (value == null) {
        out.u8(DELETED);
      } else if (change.key().equals(last.get(keyOf(change.key())))) {
        out.u8(IN_STATE);
      } else {
        out.u8(HERE).sized(value.load());
      }
    }
    return out.toArray();
  }

  static Trie decode(Bytes row, Trie after) {
    List<Leaf> changes = new ArrayList<>();
    for (ByteReader in = new ByteReader(row, "stored change"); in.hasMore(); ) {
      Bytes key = in.sized();
      changes.add(
          new Leaf(
              key,
              in.sized(),
              switch (in.u8()) {
                case DELETED -> null;
                case IN_STATE -> () -> value(after, keyOf(key));
                default -> Attachment.of(in.sized());
              }));
    }
    return Trie.of(changes);
  }

  private static Bytes value(Trie state, Bytes key) {
    Leaf leaf = requireNonNull(state.find(key));
    return requireNonNull(Entry.decode(leaf.record()).value()).read(() -> state.attachment(leaf));
  }

  private static Bytes keyOf(Bytes change) {
    return change.slice(0, change.size() - Integer.BYTES);
  }
}
