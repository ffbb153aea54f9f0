package io.quorate.client;

import java.time.Duration;
import java.util.Optional;

/**
 * Gives every change at and beneath a key, once and in order. It buffers one block at most, and
 * outlasts nodes that fail.
 */
public interface Watch extends AutoCloseable {
  /**
   * Returns the next change, or empty if none came in time or the watch is closed. A request under
   * way may add the client's timeout to the wait.
   *
   * @throws VerificationFailedException if a node lied and no other answered. Nothing is skipped,
   *     and it can be called again
   */
  Optional<Change> poll(Duration wait);

  /** Ends the watch. Any thread may call this. */
  @Override
  void close();
}
