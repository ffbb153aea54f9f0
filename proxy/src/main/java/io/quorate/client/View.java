package io.quorate.client;

import io.quorate.protocol.Bytes;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * The tree after one block. Every answer from it is proved, and all are of that same height.
 *
 * <p>Shards have no height in common. There each answer is of states chosen for it, and never shows
 * half of a write; keys that must fit together go in one {@link #getAll}.
 */
public abstract class View {
  /** Only Quorate implements this class. */
  protected View() {}

  /**
   * Returns the height of the last block that it includes. A tree with shards has none, and throws.
   */
  public abstract long height();

  /** Returns the key's value, or empty if it is proved to have none. */
  public Optional<Bytes> get(String key) {
    return getAll(List.of(key)).get(0);
  }

  /** Returns the values of up to 256 keys, in the order given. */
  public abstract List<Optional<Bytes>> getAll(List<String> keys);

  /** Returns the names of all of a key's children. The root is {@code /}. */
  public abstract List<String> list(String key);

  /**
   * Hands over every key with a value at and beneath a key, holding one page in memory at a time.
   */
  public abstract void forEach(String prefix, BiConsumer<String, Bytes> each);

  /**
   * Returns a key's newest changes up to this height: whole blocks, until there are at least so
   * many, or 32 MB of values.
   */
  public abstract History history(String key, int least);

  /** Returns a receipt for these keys' values, or their absence. */
  public abstract Receipt receipt(List<String> keys);
}
