package io.quorate.proxy.runtime;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * Gives threads, a monotonic clock, and the one way to wait. Code that waits only here, and never
 * while it holds a monitor, runs unchanged on a simulation's virtual time.
 */
public interface Scheduler extends Executor {
  Duration FOR_EVER = Duration.ofDays(36_500);

  long nanoTime();

  /** Runs a task beside the caller after a delay. The task may wait for as long as it likes. */
  void schedule(Duration delay, Runnable task);

  /**
   * Waits for an event, and returns false if the time runs out or the thread is interrupted first.
   */
  boolean await(CompletableFuture<?> event, Duration most);

  @Override
  default void execute(Runnable task) {
    schedule(Duration.ZERO, task);
  }

  default Deadline deadline(Duration span) {
    return new Deadline(this, nanoTime() + span.toNanos());
  }

  /** Returns how long ago {@link #nanoTime} gave this. */
  default Duration since(long nanos) {
    return Duration.ofNanos(nanoTime() - nanos);
  }

  default <T> CompletableFuture<T> async(Supplier<T> task) {
    return CompletableFuture.supplyAsync(task, this);
  }

  /** Waits for a result even if the thread is interrupted, and throws its failure as it is. */
  @CanIgnoreReturnValue
  default <T> T join(CompletableFuture<T> result) {
    boolean interrupted = false;
    while (!result.isDone() && !await(result, FOR_EVER)) {
      interrupted |= Thread.interrupted();
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    try {
      return result.join();
    } catch (CompletionException e) {
      throw Futures.cause(e);
    }
  }
}
