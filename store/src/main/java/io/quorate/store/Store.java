package io.quorate.store;

import io.quorate.protocol.ByteReader;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Node;
import io.quorate.protocol.trie.Trie;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The state after each block, by height. Any thread may read while one commits. A version becomes
 * durable in one synced write, so a killed process leaves all of it or nothing.
 */
public final class Store implements AutoCloseable {
  private static final byte[] FORMAT_ROW = {'f'};
  private static final int FORMAT = 2;

  /** One stored state. */
  public record Version(long height, Trie state) {}

  /** A step of pruning ends with the version that takes it past this many rows. */
  private static final int PRUNE_ROWS = 10_000;

  /** Clients ask about the state under the newest header, which is a block or two behind. */
  private static final int RECENT_VERSIONS = 3;

  /** What one reader of an older version may keep of it. */
  private static final int PASSING_BYTES = 8 << 20;

  final Database database;
  private final Records records;
  private final long heapBytes;
  final Pages uncached;
  // A block's changes are asked for page by page, and by every watcher.
  private final com.github.benmanes.caffeine.cache.Cache<Long, Trie> recentChanges =
      com.github.benmanes.caffeine.cache.Caffeine.newBuilder()
          .maximumSize(8)
          .executor(Runnable::run)
          .build();
  // The newest first. They share the pages that they keep in memory.
  private volatile List<Version> recent = List.of();
  private Pages pages;
  private boolean isMigrated;
  private volatile OptionalLong oldest = OptionalLong.empty();

  private Store(Database database, long heapBytes) {
    this.database = database;
    this.records = new Records(database);
    this.heapBytes = heapBytes;
    this.pages = new Pages(database, records, heapBytes);
    this.uncached = new Pages(database, records, 0);
  }

  /** Opens the store in a folder, making it if need be. */
  public static Store open(Path folder) {
    return open(folder, Runtime.getRuntime().maxMemory() / 3);
  }

  static Store open(Path folder, long heapBytes) {
    return open(new RocksDatabase(folder), heapBytes);
  }

  /** Takes over a database, and the bytes of heap that its pages may hold. */
  public static Store open(Database database, long heapBytes) {
    Store store = new Store(database, heapBytes);
    try {
      Bytes format = store.database.get(FORMAT_ROW);
      store.isMigrated = format != null && format.at(0) == FORMAT;
      if (format == null) {
        store.migrate();
      } else if (format.at(0) > FORMAT) {
        throw new StoreException(
            "The store in "
                + database.folder()
                + " has format "
                + format.at(0)
                + ", and this release knows formats up to "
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

  /**
   * Format 1 is this format without packs and patches, so only its mark has to change. That waits
   * until a version is written, so that an earlier release can still open a store that was only
   * read.
   */
  synchronized void migrate() {
    if (!isMigrated) {
      database.write(batch -> batch.put(FORMAT_ROW, new byte[] {FORMAT}));
      isMigrated = true;
    }
  }

  public Optional<Version> newest() {
    List<Version> known = recent;
    return known.isEmpty() ? Optional.empty() : Optional.of(known.get(0));
  }

  public OptionalLong oldestHeight() {
    return oldest;
  }

  public Optional<Version> at(long height) {
    List<Version> known = recent;
    if (known.isEmpty() || height < oldest.orElse(0) || height > known.get(0).height()) {
      return Optional.empty();
    }
    long age = known.get(0).height() - height;
    return age < known.size()
        ? Optional.of(known.get((int) age))
        : read(height, new Pages(database, records, PASSING_BYTES));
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
    Version previous = newest().orElse(null);
    if (previous != null && height != previous.height() + 1) {
      throw new IllegalStateException(
          "Height " + height + " does not follow " + previous.height() + ".");
    }
    migrate();
    Node top =
        database.write(
            Database.Durability.SYNCED,
            batch -> {
              batch.put(Table.NOTES.at(height), note.toArray());
              if (!changes.isEmpty()) {
                batch.put(Table.CHANGES.at(height), StoredChanges.encode(changes));
              }
              if (handsOver) {
                batch.put(Table.start(Table.HANDOVERS, height), new byte[0]);
              }
              return new VersionWriter(pages, height, previous == null ? null : previous.state())
                  .write(batch, state);
            });
    if (previous == null) {
      oldest = OptionalLong.of(height);
    }
    Version next = new Version(height, new Trie(top));
    // Starting afresh costs at most as many reads as filled the memory, and spares every walk the
    // bookkeeping.
    if (pages.isCrowded()) {
      pages = pages.afresh();
      next = read(height, pages).orElseThrow();
    }
    recent = Stream.concat(Stream.of(next), recent.stream()).limit(RECENT_VERSIONS).toList();
  }

  /**
   * Returns the first handovers from a block on, by the block that caused each. One that is yet to
   * be {@linkplain #keepHandover kept} is empty.
   */
  public NavigableMap<Long, Bytes> handovers(long fromBlock, int most) {
    NavigableMap<Long, Bytes> found = new TreeMap<>();
    database
        .scan(
            Table.start(Table.HANDOVERS, Math.max(0, fromBlock)),
            Table.start(Table.HANDOVERS, Long.MAX_VALUE),
            most)
        .forEach((row, header) -> found.put(Table.versionOf(row), header));
    return found;
  }

  public void keepHandover(long block, Bytes header) {
    database.write(batch -> batch.put(Table.start(Table.HANDOVERS, block), header.toArray()));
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
    OptionalLong before = oldest;
    try {
      long kept = database.write(Database.Durability.BUFFERED, batch -> dropVersions(batch, end));
      records.packsBeginAt(kept);
      return kept < end;
    } catch (StoreException e) {
      oldest = before;
      throw e;
    }
  }

  /** Returns the first version that is left. */
  private long dropVersions(Database.Batch batch, long end) {
    Map<Address, Bytes> unpacked = new LinkedHashMap<>();
    long version = oldest.orElseThrow();
    for (; version < end && batch.count() + unpacked.size() < PRUNE_ROWS; version++) {
      records.unpack(batch, version, unpacked::put);
      Bytes replaced = database.get(Table.REPLACED.at(version + 1));
      for (ByteReader in =
              new ByteReader(replaced == null ? Bytes.EMPTY : replaced, "list of addresses");
          in.hasMore(); ) {
        Address address = Address.read(in);
        if (unpacked.remove(address) == null) {
          batch.delete(address.row());
        }
      }
      batch.delete(Table.REPLACED.at(version + 1));
      for (Table table : List.of(Table.ROOTS, Table.NOTES, Table.CHANGES)) {
        batch.delete(table.at(version));
      }
    }
    unpacked.forEach((address, record) -> batch.put(address.row(), record.toArray()));
    // A reader who misses a row must find that its version is gone, so this comes before the write.
    oldest = OptionalLong.of(version);
    return version;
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
    // A recent version would keep all of its pages in memory for as long as its changes are cached.
    return toScan(height)
        .map(
            state ->
                recentChanges.get(
                    height,
                    unused ->
                        Optional.ofNullable(database.get(Table.CHANGES.at(height)))
                            .map(row -> StoredChanges.decode(row, state))
                            .orElse(null)));
  }

  /** Returns what was committed beside a version. A chain's first state has nothing. */
  public Optional<Bytes> note(long height) {
    return Optional.ofNullable(database.get(Table.NOTES.at(height)))
        .filter(note -> !note.isEmpty());
  }

  /** Discards every version from this height on. Nobody may be reading those. */
  public synchronized void discardFrom(long height) {
    database.write(
        batch -> {
          for (char part : List.of(Table.VERSIONS, Table.HANDOVERS)) {
            batch.deleteRange(Table.start(part, height), Table.start(part, Long.MAX_VALUE));
          }
        });

    recentChanges.invalidateAll();
    findNewest();
  }

  synchronized void findNewest() {
    pages = new Pages(database, records, heapBytes);
    // A version that was begun and has no root does not count.
    OptionalLong height =
        database.lastRow().filter(row -> row.at(0) == Table.VERSIONS).stream()
            .mapToLong(Table::versionOf)
            .filter(version -> database.get(Table.ROOTS.at(version)) != null)
            .findAny();
    oldest = height.stream().map(this::firstVersion).findAny();
    records.packsBeginAt(oldest.orElse(0));
    recent =
        height.isPresent() ? List.of(read(height.getAsLong(), pages).orElseThrow()) : List.of();
  }

  /** The versions that are kept follow each other without a gap. */
  private long firstVersion(long last) {
    long low = 0;
    for (long high = last; low < high; ) {
      long middle = (low + high) >>> 1;
      if (database.get(Table.ROOTS.at(middle)) == null) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private Optional<Version> read(long height, Pages from) {
    return Optional.ofNullable(database.get(Table.ROOTS.at(height)))
        .map(row -> new Version(height, new Trie(from.root(row))));
  }

  @Override
  public void close() {
    database.close();
  }
}
