package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.key.KeyPath;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A command's run on its lanes, ahead of its turn. It keeps its writes to itself and remembers what
 * it read, so that its turn can tell whether a run in order would have been the same.
 */
final class SpeculativeRun implements Workspace {
  /** Ends an attempt that reaches for what its lanes do not own. */
  private static final class Strayed extends RuntimeException {
    Strayed() {
      super(null, null, false, false);
    }
  }

  private record Read(Bytes key, @Nullable Cell cell) {}

  private final Overlay overlay;
  private final Map<Bytes, Cell> ahead;
  private final Predicate<Bytes> owned;
  private final List<Read> reads = new ArrayList<>(4);
  private final Map<Bytes, Cell> writes = new HashMap<>(4);
  private final List<Carry> carries = new ArrayList<>(2);
  private Task.@Nullable Ran ran;
  private boolean strayed;

  /**
   * Begins on an overlay that nobody changes meanwhile.
   *
   * @param ahead what other attempts have written
   */
  SpeculativeRun(Overlay overlay, Map<Bytes, Cell> ahead, Predicate<Bytes> owned) {
    this.overlay = overlay;
    this.ahead = ahead;
    this.owned = owned;
  }

  void run(Task task) {
    try {
      ran = task.run(this);
      ahead.putAll(writes);
    } catch (RuntimeException e) {
      // It may have seen a state that never was. A true fault comes again in the command's turn.
      strayed = e instanceof Strayed;
    }
  }

  boolean strayed() {
    return strayed;
  }

  /**
   * In the command's turn, applies the attempt and returns its result, or null if it must run
   * again.
   */
  Task.@Nullable Ran commit() {
    for (Read read : reads) {
      if (!Objects.equals(read.cell(), overlay.read(read.key()))) {
        return null;
      }
    }
    if (ran != null) {
      writes.forEach(overlay::write);
      carries.forEach(overlay::carry);
    }
    return ran;
  }

  @Override
  public BaseState base() {
    return overlay.base();
  }

  @Override
  public @Nullable Cell read(Bytes key) {
    Cell cell = writes.get(key);
    if (cell != null) {
      return cell;
    }
    if (KeyPath.isKey(key) && !owned.test(key)) {
      throw new Strayed();
    }
    cell = ahead.get(key);
    cell = cell != null ? cell : overlay.read(key);
    reads.add(new Read(key, cell));
    return cell;
  }

  @Override
  public Runnable write(Bytes key, Cell cell) {
    return Undo.put(writes, key, cell);
  }

  @Override
  public Runnable carry(Carry carry) {
    carries.add(carry);
    return () -> carries.remove(carries.size() - 1);
  }

  @Override
  public Overlay whole() {
    throw new Strayed();
  }
}
