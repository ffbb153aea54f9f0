package io.quorate.store;

import io.quorate.protocol.ByteReader;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Trie;
import java.nio.file.Path;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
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

  /** A step of pruning ends with the version that takes it past this many rows. */
  private static final int PRUNE_ROWS = 10_000;

  final Database database;
  private final Pages pages;
  final Pages uncached;
  // A block's changes are asked for page by page, and by every watcher.
  private final com.github.benmanes.caffeine.cache.Cache<Long, Trie> recentChanges =
      com.github.benmanes.caffeine.cache.Caffeine.newBuilder()
          .maximumSize(8)
          .executor(Runnable::run)
          .build();
  private volatile @Nullable Version newest;
  private volatile OptionalLong oldest = OptionalLong.empty();

  private Store(Database database) {
    this.database = database;
    this.pages = new Pages(database, Math.min(Runtime.getRuntime().maxMemory() / 3, 1L << 30));
    this.uncached = new Pages(database, 0);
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
    return oldest;
  }

  public Optional<Version> at(long height) {
    Version known = newest;
    if (known == null || height < oldest.orElse(0) || height > known.height()) {
      return Optional.empty();
    }
    return height == known.height() ? Optional.of(known) : read(height, pages);
  }

  /** As {@link #at}, for a walk over all of a state, which would only crowd the cache. */
  public Optional<Trie> toScan(long height) {
    return at(height).flatMap(kept -> read(height, uncached)).map(Version::state);
  }

  /**
   * Stores the state after the next block. It must come from the newest version's, if there is one.
   */
  public void commit(long height, Trie state, Bytes note) {
    commit(height, state, note, List.of(), false);
  }

  /**
   * Also stores the leaves of the block's trie of changes, and whether it changed the validators.
   */
  public synchronized void commit(
      long height, Trie state, Bytes note, List<Leaf> changes, boolean handsOver) {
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
          if (handsOver) {
            batch.put(Table.HANDOVERS.from(height), new byte[0]);
          }
        });
    pages.remember(writer.written());
    if (previous == null) {
      oldest = OptionalLong.of(height);
    }
    newest = read(height, pages).orElseThrow();
  }

  /**
   * Returns the first handovers from a block on, by the block that caused each. One that is yet to
   * be {@linkplain #keepHandover kept} is empty.
   */
  public NavigableMap<Long, Bytes> handovers(long fromBlock, int most) {
    return database.rows(Table.HANDOVERS, Math.max(0, fromBlock), most);
  }

  public void keepHandover(long block, Bytes header) {
    database.write(batch -> batch.put(Table.HANDOVERS.from(block), header.toArray()));
  }

  /**
   * Drops some of the versions below a height, oldest first, and returns whether more are to go.
   * One thread may do this while another commits. Whoever still reads such a version gets a {@link
   * StoreException}.
   */
  public boolean prune(long below) {
    long end = Math.min(below, newest().map(Version::height).orElse(0L));
    if (oldest.orElse(end) >= end) {
      return false;
    }
    return database.stage(
        batch -> {
          long version = oldest.orElseThrow();
          for (; version < end && batch.count() < PRUNE_ROWS; version++) {
            Bytes replaced = database.get(Table.REPLACED.from(version + 1));
            for (ByteReader in =
                    new ByteReader(replaced == null ? Bytes.EMPTY : replaced, "list of addresses");
                in.hasMore(); ) {
              Address address = Address.read(in);
              batch.delete(address.row());
              pages.forget(address);
            }
            batch.delete(Table.REPLACED.from(version + 1));
            for (Table table : List.of(Table.ROOTS, Table.NOTES, Table.CHANGES)) {
              batch.delete(table.from(version));
            }
          }
          oldest = OptionalLong.of(version);
          return version < end;
        });
  }

  /** Makes a store in a new folder of the same disk, with all that this one has now. */
  public void checkpoint(Path folder) {
    database.checkpoint(folder);
  }

  /** Returns about how many bytes the store takes. */
  public long bytes() {
    return database.bytes();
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

  void findNewest() {
    OptionalLong height = database.edge(Table.ROOTS, true);
    oldest = database.edge(Table.ROOTS, false);
    newest = height.isPresent() ? read(height.getAsLong(), pages).orElseThrow() : null;
  }

  private Optional<Version> read(long height, Pages from) {
    return Optional.ofNullable(database.get(Table.ROOTS.from(height)))
        .map(row -> new Version(height, new Trie(from.decode(row))));
  }

  @Override
  public void close() {
    database.close();
  }
}
