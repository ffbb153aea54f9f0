package io.quorate.store;

import static java.util.Objects.requireNonNull;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Trie;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Empties a store, and builds its first version from batches of leaves. The store has no version
 * until that is published.
 */
public final class Loader {
  private final Store store;

  private final VersionWriter writer;
  private @Nullable Trie state;

  public Loader(Store store, long height) {
    this.store = store;

    this.writer = new VersionWriter(store.uncached, height, null);
    store.discardFrom(0);
    store.migrate();
  }

  public void add(List<Leaf> leaves) {
    if (!leaves.isEmpty()) {
      Trie grown = state == null ? Trie.of(leaves) : state.with(leaves, List.of());
      state =
          new Trie(
              store.database.write(
                  Database.Durability.BUFFERED, batch -> writer.writeNodes(batch, grown)));
    }
  }

  /** Returns the trie of all the leaves so far. */
  public Trie state() {
    return requireNonNull(state);
  }

  /**
   * Takes {@link #state}, or a trie made from it, and the handovers by the block that caused each.
   */
  public void publish(Trie whole, Map<Long, Bytes> handovers) {
    store.database.write(
        batch -> {
          writer.write(batch, whole);
          for (Map.Entry<Long, Bytes> handover : handovers.entrySet()) {
            batch.put(
                Table.start(Table.HANDOVERS, handover.getKey()), handover.getValue().toArray());
          }
        });
    store.findNewest();
  }
}
