package io.quorate.proxy.runtime;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/** Pauses that grow, and differ at random so that rivals for a lock do not meet again. */
public final class Backoff {
  private static final long LONGEST_MILLIS = 1_000;

  private final Deadline deadline;
  private final RandomGenerator random;
  private long millis;

  public Backoff(Deadline deadline, Duration first, RandomGenerator random) {
    this.deadline = deadline;
    this.random = random;
    this.millis = first.toMillis();
  }

  public Deadline deadline() {
    return deadline;
  }

  public Duration next() {
    Duration pause = Duration.ofMillis(1 + random.nextLong(millis));
    millis = Math.min(millis + millis / 2, LONGEST_MILLIS);
    return pause;
  }

  /** Returns the first result that an attempt gives, or nothing if the deadline passes first. */
  public <T> Optional<T> retry(Supplier<Optional<T>> attempt) {
    Optional<T> result = attempt.get();
    while (result.isEmpty() && deadline.pause(next())) {
      result = attempt.get();
    }
    return result;
  }
}
