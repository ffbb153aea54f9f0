package io.quorate.simulation.disk;

import static java.util.stream.Collectors.toMap;

import io.quorate.protocol.Bytes;
import io.quorate.simulation.runtime.SimulatedProcess;
import io.quorate.store.Database;
import java.nio.file.Path;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One process's handle on a simulated disk. */
record MemoryDatabase(SimulatedDisk disk, Path folder, SimulatedProcess process)
    implements Database {
  private record Changes(
      NavigableMap<Bytes, Bytes> stored, NavigableMap<Bytes, Optional<Bytes>> rows)
      implements Batch {
    @Override
    public void put(byte[] row, byte[] value) {
      rows.put(Bytes.of(row), Optional.of(Bytes.of(value)));
    }

    @Override
    public void delete(byte[] row) {
      rows.put(Bytes.of(row), Optional.empty());
    }

    @Override
    public void deleteRange(byte[] from, byte[] to) {
      rows.subMap(Bytes.of(from), Bytes.of(to)).clear();
      stored
          .subMap(Bytes.of(from), Bytes.of(to))
          .keySet()
          .forEach(row -> rows.put(row, Optional.empty()));
    }

    @Override
    public int count() {
      return rows.size();
    }
  }

  @Override
  public @Nullable Bytes get(byte[] row) {
    return rows().get(Bytes.of(row));
  }

  @Override
  public Optional<Bytes> lastRow() {
    return Optional.ofNullable(rows().lastEntry()).map(Map.Entry::getKey);
  }

  @Override
  public NavigableMap<Bytes, Bytes> scan(byte[] from, byte[] to, int most) {
    return rows().subMap(Bytes.of(from), Bytes.of(to)).entrySet().stream()
        .limit(most)
        .collect(
            toMap(Map.Entry::getKey, Map.Entry::getValue, (first, same) -> first, TreeMap::new));
  }

  @Override
  public <T> T write(Durability durability, Function<Batch, T> filler) {
    Changes changes = new Changes(rows(), new TreeMap<>());
    T result = filler.apply(changes);
    disk.write(changes.rows(), durability, process);
    return result;
  }

  @Override
  public void checkpoint(Path target) {
    throw new UnsupportedOperationException("A backup needs a real disk.");
  }

  /** Memory has no checksums to fail. */
  @Override
  public void verifyChecksums() {}

  @Override
  public long bytes() {
    return rows().values().stream().mapToLong(Bytes::size).sum();
  }

  @Override
  public void close() {}

  private NavigableMap<Bytes, Bytes> rows() {
    process.checkAlive();
    return disk.rows();
  }
}
