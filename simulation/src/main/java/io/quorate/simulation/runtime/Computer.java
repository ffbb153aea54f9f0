package io.quorate.simulation.runtime;

import java.time.Duration;
import java.time.Instant;

/** One computer of the simulated network, with a wall clock that may be wrong. */
public final class Computer {
  /** When every simulation begins. */
  private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

  private final String name;
  private Duration skew = Duration.ZERO;

  public Computer(String name) {
    this.name = name;
  }

  public String name() {
    return name;
  }

  public void setSkew(Duration offset) {
    skew = offset;
  }

  Instant timeAt(long nanos) {
    return START.plusNanos(nanos).plus(skew);
  }

  @Override
  public String toString() {
    return name;
  }
}
