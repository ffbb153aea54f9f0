package io.quorate.simulation.disk;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.quorate.protocol.Bytes;
import io.quorate.simulation.runtime.SimulatedProcess;
import io.quorate.store.Database;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.random.RandomGenerator;

/** The rows of one store, which outlast the processes that open them. */
public final class SimulatedDisk {
  private final NavigableMap<Bytes, Bytes> rows = new TreeMap<>();

  /** What undoes each write since the last synced one, newest first. */
  private final Deque<Runnable> unsynced = new ArrayDeque<>();

  private Runnable beforeWrite = () -> {};
  private Runnable afterWrite = () -> {};

  /** Opens it for a process. Once that has died, each use ends its thread. */
  public Database open(Path folder, SimulatedProcess process) {
    return new MemoryDatabase(this, folder, process);
  }

  /** Loses some of the newest writes that were not synced, as a log that was cut short does. */
  public void losePower(RandomGenerator random) {
    for (int lost = random.nextInt(unsynced.size() + 1); lost > 0; lost--) {
      unsynced.pop().run();
    }
  }

  /** Runs an action once, just before or just after the next write takes effect. */
  public void atNextWrite(boolean before, Runnable action) {
    beforeWrite = before ? action : () -> {};
    afterWrite = before ? () -> {} : action;
  }

  NavigableMap<Bytes, Bytes> rows() {
    return rows;
  }

  /** Takes each changed row's new value, which is empty if it is deleted. */
  void write(
      Map<Bytes, Optional<Bytes>> changes,
      Database.Durability durability,
      SimulatedProcess writer) {
    Runnable before = beforeWrite;
    Runnable after = afterWrite;
    atNextWrite(true, () -> {});
    before.run();
    writer.checkAlive();
    Map<Bytes, Optional<Bytes>> old = apply(changes);
    if (durability == Database.Durability.SYNCED) {
      unsynced.clear();
    } else {
      unsynced.push(() -> apply(old));
    }
    after.run();
    writer.checkAlive();
  }

  /** Returns the changes that undo these. */
  @CanIgnoreReturnValue
  private Map<Bytes, Optional<Bytes>> apply(Map<Bytes, Optional<Bytes>> changes) {
    Map<Bytes, Optional<Bytes>> old = new HashMap<>();
    changes.forEach(
        (row, value) ->
            old.put(
                row,
                Optional.ofNullable(
                    value.isPresent() ? rows.put(row, value.get()) : rows.remove(row))));
    return old;
  }
}
