package io.quorate.store;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Trie;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The state after each block, by height. Any thread may read while one commits. A version becomes
 * durable in one synced write, so a killed process leaves all of it or nothing.
 */
public final class Store implements AutoCloseable {
  private static final byte[] FORMAT_ROW = {'f'};
  private static final int FORMAT = 1;

  /** One stored state. */
  public record Version(long height, Trie state) {}

  private final Database database;
  private final Pages pages;
  // A block's changes are asked for page by page, and by every watcher.
  private final com.github.benmanes.caffeine.cache.Cache<Long, Trie> recentChanges =
      com.github.benmanes.caffeine.cache.Caffeine.newBuilder()
          .maximumSize(8)
          .executor(Runnable::run)
          .build();
  private volatile @Nullable Version newest;

  private Store(Database database) {
    this.database = database;
    this.pages = new Pages(database, Math.min(Runtime.getRuntime().maxMemory() / 3, 1L << 30));
  }

  /** Opens the store in a folder, making it if need be. */
  public static Store open(Path directory) {
    Store store = new Store(new Database(directory));
    try {
      Bytes format = store.database.get(FORMAT_ROW);
      if (format == null) {
        store.database.write(batch -> batch.put(FORMAT_ROW, new byte[] {FORMAT}));
      } else if (format.at(0) != FORMAT) {
        throw new StoreException(
            "The store in "
                + directory
                + " has format "
                + format.at(0)
                + ", and this release knows only format "
                + FORMAT
                + ". Upgrade Quorate.");
      }
      store.findNewest();
      return store;
    } catch (StoreException e) {
      store.close();
      throw e;
    }
  }

  public Optional<Version> newest() {
    return Optional.ofNullable(newest);
  }

  public OptionalLong oldestHeight() {
    return database.edge(Table.ROOTS, false);
  }

  public Optional<Version> at(long height) {
    Version known = newest;
    if (known == null || height < 0 || height > known.height()) {
      return Optional.empty();
    }
    return height == known.height() ? Optional.of(known) : read(height);
  }

  /**
   * Stores the state after the next block. It must come from the newest version's, if there is one.
   */
  public void commit(long height, Trie state, Bytes note) {
    commit(height, state, note, List.of());
  }

  /** Also stores the leaves of the block's trie of changes. */
  public synchronized void commit(long height, Trie state, Bytes note, List<Leaf> changes) {
    Version previous = newest;
    if (previous != null && height != previous.height() + 1) {
      throw new IllegalStateException(
          "Height " + height + " does not follow " + previous.height() + ".");
    }
    VersionWriter writer = new VersionWriter(pages, height);
    database.write(
        batch -> {
          writer.write(batch, state, previous == null ? null : previous.state());
          batch.put(Table.NOTES.from(height), note.toArray());
          if (!changes.isEmpty()) {
            batch.put(Table.CHANGES.from(height), StoredChanges.encode(changes));
          }
        });
    pages.remember(writer.written());
    newest = read(height).orElseThrow();
  }

  /** Returns the trie of a block's changes, if it changed a value. */
  public Optional<Trie> changes(long height) {
    return at(height)
        .map(
            version ->
                recentChanges.get(
                    height,
                    unused ->
                        Optional.ofNullable(database.get(Table.CHANGES.from(height)))
                            .map(row -> StoredChanges.decode(row, version.state()))
                            .orElse(null)));
  }

  /** Returns what was committed beside a version. A chain's first state has nothing. */
  public Optional<Bytes> note(long height) {
    return Optional.ofNullable(database.get(Table.NOTES.from(height)))
        .filter(note -> !note.isEmpty());
  }

  /**
   * Empties the store, and builds its first version from batches of leaves, of which only one is in
   * memory at a time.
   *
   * @param finish turns the trie of all the leaves into the state to keep
   */
  synchronized void begin(long height, Iterator<List<Leaf>> batches, UnaryOperator<Trie> finish) {
    discardFrom(0);
    VersionWriter writer = new VersionWriter(pages, height);
    Trie trie = Trie.of(batches.next());
    while (batches.hasNext()) {
      Trie grown = trie.with(batches.next(), List.of());
      trie = new Trie(database.stage(batch -> writer.writeNodes(batch, grown)));
    }
    Trie state = finish.apply(trie);
    database.write(batch -> writer.write(batch, state, null));
    findNewest();
  }

  /** Discards every version from this height on. Nobody may be reading those. */
  public synchronized void discardFrom(long height) {
    database.write(
        batch -> {
          for (Table table : Table.values()) {
            batch.deleteRange(table.from(height), table.end());
          }
        });
    pages.forgetAll();
    recentChanges.invalidateAll();
    findNewest();
  }

  private void findNewest() {
    OptionalLong height = database.edge(Table.ROOTS, true);
    newest = height.isPresent() ? read(height.getAsLong()).orElseThrow() : null;
  }

  private Optional<Version> read(long height) {
    return Optional.ofNullable(database.get(Table.ROOTS.from(height)))
        .map(row -> new Version(height, new Trie(pages.decode(row))));
  }

  @Override
  public void close() {
    database.close();
  }
}
