package io.quorate.proxy.runtime;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * The machine's own time and threads. The threads end when they are idle, and keep no program from
 * ending.
 */
public final class SystemScheduler implements Scheduler {
  public static final Scheduler INSTANCE = new SystemScheduler();

  private final Executor threads =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "quorate");
            thread.setDaemon(true);
            return thread;
          });

  private SystemScheduler() {}

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public void schedule(Duration delay, Runnable task) {
    (delay.isZero()
            ? threads
            : CompletableFuture.delayedExecutor(delay.toNanos(), TimeUnit.NANOSECONDS, threads))
        .execute(task);
  }

  @Override
  public boolean await(CompletableFuture<?> event, Duration most) {
    try {
      event.get(most.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | CancellationException | TimeoutException e) {
      return event.isDone();
    }
    return event.isDone();
  }
}
