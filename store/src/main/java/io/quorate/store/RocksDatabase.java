package io.quorate.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.InputException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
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
final class RocksDatabase implements Database {

  private interface Call<T> {
    T run() throws RocksDBException;
  }

  private interface Change {
    void make() throws RocksDBException;
  }

  private final class RocksBatch implements Batch {
    private final WriteBatch batch;

    RocksBatch(WriteBatch batch) {
      this.batch = batch;
    }

    @Override
    public void put(byte[] row, byte[] value) {
      add(() -> batch.put(row, value));
    }

    @Override
    public void delete(byte[] row) {
      add(() -> batch.delete(row));
    }

    @Override
    public void deleteRange(byte[] from, byte[] to) {
      add(() -> batch.deleteRange(from, to));
    }

    @Override
    public int count() {
      return batch.count();
    }

    private void add(Change change) {
      try {
        change.make();
      } catch (RocksDBException e) {
        throw failure(e);
      }
    }
  }

  private final Path folder;
  private final Options options;
  private final WriteOptions synced;
  private final WriteOptions unsynced;
  private final RocksDB rocks;
  // Using a closed native handle would crash the process.
  private final ReadWriteLock closing = new ReentrantReadWriteLock();

  RocksDatabase(Path folder) {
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

  @Override
  public @Nullable Bytes get(byte[] row) {
    return call(() -> Optional.ofNullable(rocks.get(row))).map(Bytes::of).orElse(null);
  }

  @Override
  public Optional<Bytes> lastRow() {
    return call(
        () -> {
          try (RocksIterator rows = rocks.newIterator()) {
            rows.seekToLast();
            rows.status();
            return rows.isValid() ? Optional.of(Bytes.of(rows.key())) : Optional.empty();
          }
        });
  }

  @Override
  public NavigableMap<Bytes, Bytes> scan(byte[] from, byte[] to, int most) {
    return call(
        () -> {
          NavigableMap<Bytes, Bytes> found = new TreeMap<>();
          try (Slice end = new Slice(to);
              ReadOptions bounded = new ReadOptions().setIterateUpperBound(end);
              RocksIterator rows = rocks.newIterator(bounded)) {
            for (rows.seek(from); rows.isValid() && found.size() < most; rows.next()) {
              found.put(Bytes.of(rows.key()), Bytes.of(rows.value()));
            }
            rows.status();
          }
          return found;
        });
  }

  @Override
  @CanIgnoreReturnValue
  public <T> T write(Durability durability, Function<Batch, T> filler) {
    return call(
        () -> {
          try (WriteBatch batch = new WriteBatch()) {
            T result = filler.apply(new RocksBatch(batch));
            rocks.write(durability == Durability.SYNCED ? synced : unsynced, batch);
            return result;
          }
        });
  }

  /** The new database shares this one's files. */
  @Override
  public void checkpoint(Path target) {
    call(
        () -> {
          try (org.rocksdb.Checkpoint checkpoint = org.rocksdb.Checkpoint.create(rocks)) {
            checkpoint.createCheckpoint(target.toString());
            return true;
          }
        });
  }

  @Override
  public void verifyChecksums() {
    call(
        () -> {
          rocks.verifyChecksum();
          return true;
        });
  }

  @Override
  public Path folder() {
    return folder;
  }

  @Override
  public long bytes() {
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
