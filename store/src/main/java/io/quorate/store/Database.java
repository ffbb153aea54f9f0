package io.quorate.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.rocksdb.CompressionType;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** RocksDB with our settings. It may be closed while others read: they then get an exception. */
final class Database implements AutoCloseable {
  /** Adds rows to a batch. */
  interface Writes {
    void addTo(WriteBatch batch) throws RocksDBException;
  }

  /** Adds rows to a batch, and tells where they are. */
  interface Rows<T> {
    T addTo(WriteBatch batch) throws RocksDBException;
  }

  private interface Call<T> {
    T run() throws RocksDBException;
  }

  private final Path folder;
  private final Options options;
  private final WriteOptions synced;
  private final WriteOptions unsynced;
  private final RocksDB rocks;
  // Using a closed native handle would crash the process.
  private final ReadWriteLock closing = new ReentrantReadWriteLock();

  Database(Path folder) {
    this.folder = folder;
    try {
      Files.createDirectories(folder);
      // Under a fixed name, so that killed processes do not fill the temporary folder with copies.
      Path library = Files.createDirectories(folder.resolve("native"));
      try (FileChannel lock =
          FileChannel.open(
              library.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        lock.lock();
        NativeLibraryLoader.getInstance().loadLibrary(library.toString());
      }
      options =
          new Options()
              .setCreateIfMissing(true)
              .setCompressionType(CompressionType.NO_COMPRESSION)
              // Otherwise an empty log takes 70 MB.
              .setAllowFAllocate(false)
              .setAllowConcurrentMemtableWrite(false)
              // Most reads that reach RocksDB are of old rows, and need not search the newest.
              .setMemtableWholeKeyFiltering(true)
              .setMemtablePrefixBloomSizeRatio(0.02)
              .setKeepLogFileNum(3);
      synced = new WriteOptions().setSync(true);
      unsynced = new WriteOptions();
      rocks = RocksDB.open(options, folder.toString());
    } catch (IOException | RocksDBException e) {
      if (String.valueOf(e.getMessage()).contains(folder.resolve("LOCK").toString())) {
        throw new InputException(
            "Another process has the store in %s open. Stop that node first.", folder);
      }
      throw failure(e);
    }
  }

  @Nullable Bytes get(byte[] row) {
    return call(() -> Optional.ofNullable(rocks.get(row))).map(Bytes::of).orElse(null);
  }

  /** Returns the highest version, if it has its root. */
  OptionalLong lastVersion() {
    return call(
        () -> {
          try (RocksIterator rows = rocks.newIterator()) {
            rows.seekToLast();
            rows.status();
            long version =
                rows.isValid() && rows.key()[0] == Table.VERSIONS
                    ? ByteBuffer.wrap(rows.key()).getLong(1)
                    : 0;
            return rocks.get(Table.ROOTS.at(version)) == null
                ? OptionalLong.empty()
                : OptionalLong.of(version);
          }
        });
  }

  /** Returns the first handovers from a version on. */
  NavigableMap<Long, Bytes> handovers(long from, int most) {
    return call(
        () -> {
          NavigableMap<Long, Bytes> found = new TreeMap<>();
          try (Slice end = new Slice(Table.start(Table.HANDOVERS, Long.MAX_VALUE));
              ReadOptions bounded = new ReadOptions().setIterateUpperBound(end);
              RocksIterator rows = rocks.newIterator(bounded)) {
            for (rows.seek(Table.start(Table.HANDOVERS, from));
                rows.isValid() && found.size() < most;
                rows.next()) {
              found.put(ByteBuffer.wrap(rows.key()).getLong(1), Bytes.of(rows.value()));
            }
            rows.status();
          }
          return found;
        });
  }

  /** Writes all of the rows or none, and returns once they and all earlier ones are on disk. */
  void write(Writes writes) {
    write(
        synced,
        batch -> {
          writes.addTo(batch);
          return true;
        });
  }

  /** As {@link #write}, and returns where the rows are. */
  <T> T commit(Rows<T> rows) {
    return write(synced, rows);
  }

  /** Writes all of the rows or none. A power cut may undo it, until a {@link #write} follows. */
  @CanIgnoreReturnValue
  <T> T stage(Rows<T> rows) {
    return write(unsynced, rows);
  }

  @CanIgnoreReturnValue
  private <T> T write(WriteOptions how, Rows<T> rows) {
    return call(
        () -> {
          try (WriteBatch batch = new WriteBatch()) {
            T result = rows.addTo(batch);
            rocks.write(how, batch);
            return result;
          }
        });
  }

  /** Makes a database in a new folder of the same disk, which shares this one's files. */
  void checkpoint(Path folder) {
    call(
        () -> {
          try (org.rocksdb.Checkpoint checkpoint = org.rocksdb.Checkpoint.create(rocks)) {
            checkpoint.createCheckpoint(folder.toString());
            return true;
          }
        });
  }

  void verifyChecksums() {
    call(
        () -> {
          rocks.verifyChecksum();
          return true;
        });
  }

  long bytes() {
    return call(
        () ->
            rocks.getLongProperty("rocksdb.total-sst-files-size")
                + rocks.getLongProperty("rocksdb.cur-size-all-mem-tables"));
  }

  private StoreException failure(Exception cause) {
    String said = String.valueOf(cause.getMessage());
    if (cause instanceof RocksDBException failed
        && failed.getStatus() != null
        && failed.getStatus().getCode() == org.rocksdb.Status.Code.Corruption) {
      return damaged(said + ".");
    }
    return new StoreException(
        said.contains("No space left")
            ? "The disk of the store in "
                + folder
                + " is full. Make room, and start the node again. "
                + said
            : "The store in " + folder + " failed: " + said,
        cause);
  }

  StoreException damaged(String why) {
    return new StoreException(
        "The store in "
            + folder
            + " is damaged: "
            + why
            + " Mend it with 'quorate node restore', or with 'quorate node reset --sync'.");
  }

  @CanIgnoreReturnValue
  private <T> T call(Call<T> call) {
    closing.readLock().lock();
    try {
      if (!rocks.isOwningHandle()) {
        throw new StoreException("The store in " + folder + " is closed.");
      }
      return call.run();
    } catch (RocksDBException e) {
      throw failure(e);
    } finally {
      closing.readLock().unlock();
    }
  }

  @Override
  public void close() {
    closing.writeLock().lock();
    try {
      rocks.close();
      synced.close();
      unsynced.close();
      options.close();
    } finally {
      closing.writeLock().unlock();
    }
  }
}
