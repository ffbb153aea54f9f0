package io.quorate.cli.load;

import io.quorate.proxy.Environment;
import io.quorate.proxy.runtime.Futures;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.SynchronizedHistogram;
import org.jspecify.annotations.Nullable;

/**
 * Begins requests by the clock, and times each from when it was due. So a stall counts against all
 * that it held up, and not only against the one that met it.
 *
 * @param rate requests a second, or 0 to begin one whenever there is room
 * @param most how many may be under way
 */
public record LoadDriver(int rate, int most, Duration warmUp, Duration duration) {
  public static final int MOST_OPEN = 100_000;

  /**
   * What a run measured after its warm-up.
   *
   * @param done requests that were verified in that time
   * @param latency in microseconds, of the requests that were due in that time, whenever they ended
   * @param unsent requests that were due, but for which there was no room before the end
   */
  public record Figures(
      Duration span,
      long done,
      long transactions,
      Histogram latency,
      long failed,
      long unsent,
      @Nullable RuntimeException firstFailure) {
    public double perSecond(long count) {
      return count * 1e9 / span.toNanos();
    }

    public double millis(double percentile) {
      return latency.getValueAtPercentile(percentile) / 1e3;
    }
  }

  /** Returns once every request has ended. It throws if the very first fails. */
  public Figures run(Workload work) {
    var unused = Environment.SYSTEM.scheduler().join(work.begin());
    long start = System.nanoTime();
    long from = start + warmUp.toNanos();
    long to = from + duration.toNanos();
    Semaphore room = new Semaphore(most);
    LongAdder done = new LongAdder();
    LongAdder transactions = new LongAdder();
    LongAdder failed = new LongAdder();
    Histogram latency = new SynchronizedHistogram(3);
    AtomicReference<RuntimeException> firstFailure = new AtomicReference<>();
    long turn = 0;
    for (; ; turn++) {
      room.acquireUninterruptibly();
      long due = rate == 0 ? System.nanoTime() : start + (long) (turn * 1e9 / rate);
      // A request that is late by a hair at the very end is still sent.
      if (due - to >= 0 || System.nanoTime() - to > duration.toNanos() / 20) {
        break;
      }
      while (due - System.nanoTime() > 0) {
        LockSupport.parkNanos(Math.max(1_000_000, due - System.nanoTime()));
      }
      var ignored =
          work.begin()
              .whenComplete(
                  (first, failure) -> {
                    long now = System.nanoTime();
                    if (failure != null) {
                      failed.increment();
                      firstFailure.compareAndSet(null, Futures.cause(failure));
                    } else {
                      if (now - from >= 0 && now - to < 0) {
                        done.increment();
                        transactions.add(first ? 1 : 0);
                      }
                      if (due - from >= 0) {
                        latency.recordValue((now - due) / 1_000);
                      }
                    }
                    room.release();
                  });
    }
    room.acquireUninterruptibly(most - 1);
    return new Figures(
        duration,
        done.sum(),
        transactions.sum(),
        latency,
        failed.sum(),
        Math.max(0, (long) ((to - start) / 1e9 * rate) - turn),
        firstFailure.get());
  }
}
