package io.quorate.proxy.chain;

import io.quorate.proxy.Environment;
import io.quorate.proxy.runtime.Deadline;
import java.time.Duration;
import java.time.Instant;

/**
 * Tells the time as the validators have it. An envelope expires by their clocks, so by this
 * machine's it could be dead on arrival, or outlive its caller.
 */
final class ChainClock {
  /** An answer that took longer says too little of the time now. */
  static final Duration SLOWEST_ANSWER = Duration.ofSeconds(2);

  private static final Duration READING_LASTS = Duration.ofMinutes(1);
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(10);

  private final Environment local;
  private Duration offset = Duration.ZERO;
  private Deadline due;

  ChainClock(Environment local) {
    this.due = local.deadline(Duration.ZERO);
    this.local = local;
  }

  /** Takes the validators' time as of some moment within the given span. So it never runs ahead. */
  synchronized void set(Instant time, Duration span) {
    if (span.compareTo(SLOWEST_ANSWER) <= 0) {
      offset = Duration.between(local.now(), time);
      due = local.deadline(READING_LASTS);
    }
  }

  /** Whether the validators should be asked again. It then says no for a while. */
  synchronized boolean claimReading() {
    boolean passed = due.hasPassed();
    due = passed ? local.deadline(AFTER_FAILURE) : due;
    return passed;
  }

  synchronized Instant now() {
    return local.now().plus(offset);
  }
}
