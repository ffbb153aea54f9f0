package io.quorate.client;

import io.quorate.protocol.Bytes;
import io.quorate.protocol.key.KeyPath;
import java.util.Optional;

/**
 * One key of a range.
 *
 * @param key the whole path
 * @param value empty if it has none, or if the range did not ask for values
 */
public record KeyValue(String key, Optional<Bytes> value) {
  /** Returns the last name of its path. */
  public String name() {
    return KeyPath.parse(key).name();
  }
}
