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
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.rocksdb.CompressionType;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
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

  private final Path directory;
  private final Options options;
  private final WriteOptions synced;
  private final RocksDB rocks;
  // Using a closed native handle would crash the process.
  private final ReadWriteLock closing = new ReentrantReadWriteLock();

  Database(Path directory) {
    this.directory = directory;
    try {
      Files.createDirectories(directory);
      // Under a fixed name, so that killed processes do not fill the temporary folder with copies.
      Path library = Files.createDirectories(directory.resolve("native"));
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
              .setKeepLogFileNum(3);
      synced = new WriteOptions().setSync(true);
      rocks = RocksDB.open(options, directory.toString());
    } catch (IOException | RocksDBException e) {
      if (String.valueOf(e.getMessage()).contains(directory.resolve("LOCK").toString())) {
        throw new InputException(
            "Another process has the store in %s open. Stop that node first.", directory);
      }
      throw new StoreException("Cannot open the store in " + directory, e);
    }
  }

  @Nullable Bytes get(byte[] row) {
    return call(() -> Optional.ofNullable(rocks.get(row))).map(Bytes::of).orElse(null);
  }

  /** Returns the version of the table's first or last row. */
  OptionalLong edge(Table table, boolean last) {
    return call(
        () -> {
          try (RocksIterator rows = rocks.newIterator()) {
            if (last) {
              rows.seekForPrev(table.end());
            } else {
              rows.seek(table.from(0));
            }
            rows.status();
            return rows.isValid() && rows.key()[0] == table.end()[0]
                ? OptionalLong.of(ByteBuffer.wrap(rows.key()).getLong(1))
                : OptionalLong.empty();
          }
        });
  }

  /** Writes all of the rows or none, and returns once they are on disk. */
  void write(Writes writes) {
    stage(
        batch -> {
          writes.addTo(batch);
          return true;
        });
  }

  @CanIgnoreReturnValue
  <T> T stage(Rows<T> rows) {
    return call(
        () -> {
          try (WriteBatch batch = new WriteBatch()) {
            T result = rows.addTo(batch);
            rocks.write(synced, batch);
            return result;
          }
        });
  }

  StoreException damaged(String why) {
    return new StoreException("The store in " + directory + " is damaged: " + why);
  }

  private <T> T call(Call<T> call) {
    closing.readLock().lock();
    try {
      if (!rocks.isOwningHandle()) {
        throw new StoreException("The store in " + directory + " is closed.");
      }
      return call.run();
    } catch (RocksDBException e) {
      throw new StoreException("The store in " + directory + " failed", e);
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
      options.close();
    } finally {
      closing.writeLock().unlock();
    }
  }
}
