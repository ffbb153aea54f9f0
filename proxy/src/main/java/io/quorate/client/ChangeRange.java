package io.quorate.client;

import java.time.Instant;
import java.util.Optional;

/**
 * Which changes to read, counting back from a view's state. For example, {@code
 * ChangeRange.beneath("shipments").since(june).limit(100)}.
 *
 * @param key the key
 * @param recursive whether the changes beneath the key are wanted too
 * @param since the first time whose changes are wanted
 * @param limit the most changes that are wanted
 * @param after the last change of an earlier page, after which this one goes on
 */
public record ChangeRange(
    String key, boolean recursive, Optional<Instant> since, int limit, Optional<Change> after) {
  /** Returns all the changes of a key's own value. */
  public static ChangeRange of(String key) {
    return new ChangeRange(key, false, Optional.empty(), Integer.MAX_VALUE, Optional.empty());
  }

  /** Returns all the changes at and beneath a key. */
  public static ChangeRange beneath(String key) {
    return new ChangeRange(key, true, Optional.empty(), Integer.MAX_VALUE, Optional.empty());
  }

  /** Keeps to the changes at or after a time. */
  public ChangeRange since(Instant first) {
    return new ChangeRange(key, recursive, Optional.of(first), limit, after);
  }

  /** Stops after so many changes. If fewer come, there are no more that can be proved. */
  public ChangeRange limit(int most) {
    return new ChangeRange(key, recursive, since, most, after);
  }

  /** Goes on after the last change of an earlier page. */
  public ChangeRange after(Change last) {
    return new ChangeRange(key, recursive, since, limit, Optional.of(last));
  }
}
