package io.quorate.machine;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.key.KeyPath;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Watches a command that runs in its turn, and notes what it touches. */
final class Footprint implements Workspace {
  private final Overlay overlay;
  private final Set<Bytes> keys = new LinkedHashSet<>();
  private boolean wide;

  Footprint(Overlay overlay) {
    this.overlay = overlay;
  }

  /** Returns the paths' keys, or the first of them if it is wide. */
  Set<Bytes> keys() {
    return keys;
  }

  /** Whether it asked for a range or a tally, or for more keys than a prediction holds. */
  boolean isWide() {
    return wide;
  }

  @Override
  public BaseState base() {
    return overlay.base();
  }

  @Override
  public @Nullable Cell read(Bytes key) {
    if (!wide && KeyPath.isKey(key)) {
      wide = keys.add(key) && keys.size() > AccessPredictor.MOST_LEARNED;
    }
    return overlay.read(key);
  }

  @Override
  public Runnable write(Bytes key, Cell cell) {
    return overlay.write(key, cell);
  }

  @Override
  public Runnable carry(Carry carry) {
    return overlay.carry(carry);
  }

  @Override
  public Overlay whole() {
    wide = true;
    return overlay;
  }
}
