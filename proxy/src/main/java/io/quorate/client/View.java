package io.quorate.client;

import io.quorate.evidence.state.Listing;
import io.quorate.protocol.Bytes;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * The tree after one block. Every answer from it is proved, and all are of that same height.
 *
 * <p>Shards have no height in common. There each answer is of states chosen for it, and never shows
 * half of a write; keys that must fit together go in one {@link #getAll}.
 */
public abstract class View {
  /** Only Quorate implements this class. */
  protected View() {}

  /** Returns what an implementation reads for a range. */
  protected static Listing listingOf(KeyRange range) {
    return range.listing();
  }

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

  /** Returns the keys of a range, with none left out. The cost follows their number. */
  public abstract List<KeyValue> list(KeyRange range);

  /** Returns how many keys a range has. For all the children of a key, that takes one lookup. */
  public abstract long count(KeyRange range);

  /**
   * Hands over each key at and beneath a prefix whose value is another in a second view of the same
   * client. The cost follows the differences.
   */
  public abstract void diff(String prefix, View after, Consumer<Difference> each);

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

  /** Returns the changes of a range, newest first, with none left out. */
  public abstract History history(ChangeRange range);

  /** Returns a receipt for the keys of a range, which shows no other key's value. */
  public abstract Receipt receipt(KeyRange range);

  /**
   * Returns a receipt for the changes of a range: who made each and when, and that none is missing.
   */
  public abstract Receipt receipt(ChangeRange range);
}
