package io.quorate.client;

import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.chain.ChangeHistory;
import io.quorate.proxy.shards.ConsistentCut;
import io.quorate.proxy.tree.ReadConsistency;
import io.quorate.proxy.tree.TreeClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * The tree after one block. Every answer from it is proved, and all are of that same height.
 *
 * <p>Shards have no height in common. There each answer is of states chosen for it, and never shows
 * half of a write; keys that must fit together go in one {@link #getAll}.
 */
public final class View {
  private final TreeClient tree;
  private final ReadConsistency when;

  View(TreeClient tree, ReadConsistency when) {
    this.tree = tree;
    if (tree.isSharded()) {
      this.when = when;
    } else {
      ProvedState state = when.state().apply(tree.main());
      this.when = new ReadConsistency(chain -> state, true, true);
    }
  }

  /**
   * Returns the height of the last block that it includes. A tree with shards has none, and throws.
   */
  public long height() {
    if (tree.isSharded()) {
      throw new IllegalStateException("Each shard has heights of its own.");
    }
    return when.state().apply(tree.main()).height();
  }

  /** Returns the key's value, or empty if it is proved to have none. */
  public Optional<Bytes> get(String key) {
    return getAll(List.of(key)).get(0);
  }

  /** Returns the values of up to 256 keys, in the order given. */
  public List<Optional<Bytes>> getAll(List<String> keys) {
    List<KeyPath> paths = paths(keys);
    return tree.values(when, paths).items(paths).stream()
        .map(item -> Optional.ofNullable(item.value()))
        .toList();
  }

  /** Returns the names of all of a key's children. The root is {@code /}. */
  public List<String> list(String key) {
    List<String> names = new ArrayList<>();
    KeyPath path = KeyPath.parse(key);
    tree.beneath(when, path).list(path, false, child -> names.add(child.name()));
    return names;
  }

  /**
   * Hands over every key with a value at and beneath a key, holding one page in memory at a time.
   */
  public void forEach(String prefix, BiConsumer<String, Bytes> each) {
    KeyPath top = KeyPath.parse(prefix);
    tree.beneath(when, top)
        .walk(
            top.subtree(),
            null,
            true,
            item -> {
              Optional.ofNullable(item.value())
                  .ifPresent(value -> each.accept(item.key().toString(), value));
              return true;
            });
  }

  /**
   * Returns a key's newest changes up to this height: whole blocks, until there are at least so
   * many, or 32 MB of values.
   */
  public History history(String key, int least) {
    KeyPath path = KeyPath.parse(key);
    ConsistentCut cut = tree.history(when, path, false);
    return new ChangeHistory(cut.chain(), path, false).history(cut.only(), least);
  }

  /** Returns a receipt for these keys' values, or their absence. */
  public Receipt receipt(List<String> keys) {
    return new Receipt(tree.values(when, paths(keys)).receiptOfValues(paths(keys)));
  }

  private static List<KeyPath> paths(List<String> keys) {
    return keys.stream().map(KeyPath::parse).toList();
  }
}
