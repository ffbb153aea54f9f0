package io.quorate.simulation.world;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.proxy.files.Disk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Data in memory that stands for a folder's contents. The folder holds only a number, so the data
 * follows it when it is moved, and is gone when it is deleted.
 */
final class Volumes<T> {
  private final Supplier<T> empty;
  private final List<T> all = new ArrayList<>();

  Volumes(Supplier<T> empty) {
    this.empty = empty;
  }

  T in(Path folder) {
    return all.get(idOf(folder));
  }

  int idOf(Path folder) {
    Path mark = folder.resolve("simulated");
    if (!Files.exists(mark)) {
      Disk.write(mark, Integer.toString(all.size()));
      all.add(empty.get());
    }
    return Integer.parseInt(new String(Disk.read(mark, 100), UTF_8));
  }
}
