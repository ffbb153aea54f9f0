package io.quorate.proxy.runtime;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** A moment by a scheduler's monotonic clock. */
public record Deadline(Scheduler scheduler, long nanos) {
  private static final Duration POLL = Duration.ofMillis(40);

  public Duration remaining() {
    return Duration.ofNanos(Math.max(0, nanos - scheduler.nanoTime()));
  }

  public boolean hasPassed() {
    return remaining().isZero();
  }

  public Deadline orSooner(Duration duration) {
    return duration.compareTo(remaining()) < 0 ? scheduler.deadline(duration) : this;
  }

  /** Waits for an event, and returns whether it came in time. */
  @CanIgnoreReturnValue
  public boolean await(CompletableFuture<?> event) {
    return event.isDone() || scheduler.await(event, remaining());
  }

  /** Polls until the condition holds, and returns whether it did in time. */
  public boolean await(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      if (!pause(POLL)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Sleeps, but not past this moment, and returns whether time is left. None is once the thread is
   * interrupted.
   */
  public boolean pause(Duration duration) {
    orSooner(duration).await(new CompletableFuture<>());
    return !hasPassed() && !Thread.currentThread().isInterrupted();
  }
}
