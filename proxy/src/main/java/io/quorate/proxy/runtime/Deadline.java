package io.quorate.proxy.runtime;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A moment by the monotonic clock. */
public record Deadline(long nanos) {
  public static Deadline in(Duration duration) {
    return new Deadline(System.nanoTime() + duration.toNanos());
  }

  public Duration remaining() {
    return Duration.ofNanos(Math.max(0, nanos - System.nanoTime()));
  }

  public boolean hasPassed() {
    return remaining().isZero();
  }

  public Deadline orSooner(Duration duration) {
    return duration.compareTo(remaining()) < 0 ? in(duration) : this;
  }

  /** Polls until the condition holds, and returns whether it did in time. */
  public boolean await(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      if (!pause(Duration.ofMillis(40))) {
        return false;
      }
    }
    return true;
  }

  /** Sleeps, but not past this moment, and returns whether time is left. */
  public boolean pause(Duration duration) {
    try {
      TimeUnit.NANOSECONDS.sleep(orSooner(duration).remaining().toNanos());
      return !hasPassed();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
