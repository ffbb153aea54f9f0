package io.quorate.machine;

import io.quorate.protocol.Bytes;
import java.util.Map;

/** Changes a map, and returns what changes it back. */
final class Undo {
  private Undo() {}

  static <V> Runnable put(Map<Bytes, V> map, Bytes key, V value) {
    V earlier = map.put(key, value);
    return earlier == null ? () -> map.remove(key) : () -> map.put(key, earlier);
  }
}
