package io.quorate.proxy.runtime;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Pauses that grow, and differ at random so that rivals for a lock do not meet again. */
public final class Backoff {
  private static final long LONGEST_MILLIS = 1_000;

  public final Deadline deadline;
  private long millis;

  public Backoff(Deadline deadline) {
    this(deadline, 20);
  }

  public Backoff(Deadline deadline, long firstMillis) {
    this.deadline = deadline;
    this.millis = firstMillis;
  }

  public Duration next() {
    Duration pause = Duration.ofMillis(1 + ThreadLocalRandom.current().nextLong(millis));
    millis = Math.min(millis + millis / 2, LONGEST_MILLIS);
    return pause;
  }

  /** Returns whether time is left. */
  public boolean pause() {
    return deadline.pause(next());
  }
}
