package io.quorate.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Bytes;
import java.nio.file.Path;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Ordered rows that outlast a crash. RocksDB has them on disk, and a simulation in memory. */
public interface Database extends AutoCloseable {
  /** Changes that are made all or not at all. */
  interface Batch {
    void put(byte[] row, byte[] value);

    void delete(byte[] row);

    /** Deletes the rows from one up to, but not including, another. */
    void deleteRange(byte[] from, byte[] to);

    int count();
  }

  /** Whether a write must be on disk before it returns. */
  enum Durability {
    /** It and all earlier writes outlast a power cut. */
    SYNCED,
    /** A power cut may undo it, until a synced write follows. */
    BUFFERED
  }

  @Nullable Bytes get(byte[] row);

  /** Returns the highest row's key, if there is a row. */
  Optional<Bytes> lastRow();

  /** Returns the first rows from one up to, but not including, another. */
  NavigableMap<Bytes, Bytes> scan(byte[] from, byte[] to, int most);

  /** Writes what the filler puts into a batch, and returns what that returns. */
  @CanIgnoreReturnValue
  <T> T write(Durability durability, Function<Batch, T> filler);

  /** Writes a batch, and returns once it is on disk. */
  default void write(Consumer<Batch> filler) {
    write(
        Durability.SYNCED,
        batch -> {
          filler.accept(batch);
          return true;
        });
  }

  /** Makes a database in a new folder of the same disk, with all that this one has now. */
  void checkpoint(Path folder);

  void verifyChecksums();

  long bytes();

  Path folder();

  default StoreException damaged(String why) {
    return new StoreException(
        "The store in "
            + folder()
            + " is damaged: "
            + why
            + " Mend it from a backup, with 'quorate node restore FILE'. Only if other nodes run"
            + " this chain can 'quorate node reset --sync' fetch the state from them instead.");
  }

  /** Whoever still reads gets a {@link StoreException}. */
  @Override
  void close();
}
