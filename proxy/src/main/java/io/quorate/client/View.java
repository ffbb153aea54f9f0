package io.quorate.client;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.proxy.Proxy;
import io.quorate.proxy.Receipts;
import io.quorate.proxy.Snapshot;
import io.quorate.proxy.Trail;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** The tree after one block. Every answer from it is proved, and all are of that same height. */
public final class View {
  private final Proxy proxy;
  private final Snapshot state;

  View(Proxy proxy, Snapshot state) {
    this.proxy = proxy;
    this.state = state;
  }

  /** Returns the height of the last block that it includes. */
  public long height() {
    return state.height();
  }

  /** Returns the key's value, or empty if it is proved to have none. */
  public Optional<Bytes> get(String key) {
    return state.get(KeyPath.parse(key));
  }

  /** Returns the values of up to 256 keys, in the order given. */
  public List<Optional<Bytes>> getAll(List<String> keys) {
    return state.items(paths(keys)).stream()
        .map(item -> Optional.ofNullable(item.value()))
        .toList();
  }

  /** Returns the names of all of a key's children. The root is {@code /}. */
  public List<String> list(String key) {
    List<String> names = new ArrayList<>();
    state.list(KeyPath.parse(key), false, child -> names.add(child.name()));
    return names;
  }

  /**
   * Hands over every key with a value at and beneath a key, holding one page in memory at a time.
   */
  public void forEach(String prefix, BiConsumer<String, Bytes> each) {
    KeyPath top = KeyPath.parse(prefix);
    state.walk(
        Ranges.of(Range.only(top.key()), top.descendants()),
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
    return new Trail(proxy, KeyPath.parse(key), false).history(state, least);
  }

  /** Returns a receipt for these keys' values, or their absence. */
  public Receipt receipt(List<String> keys) {
    return new Receipt(Receipts.ofValues(proxy, state, paths(keys)));
  }

  private static List<KeyPath> paths(List<String> keys) {
    return keys.stream().map(KeyPath::parse).toList();
  }
}
