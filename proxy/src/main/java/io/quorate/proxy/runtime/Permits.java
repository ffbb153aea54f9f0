package io.quorate.proxy.runtime;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * A fair semaphore that waits through a {@link Scheduler}. With one permit it is a lock that may be
 * held across a request.
 */
public final class Permits {
  private record Waiter(int count, CompletableFuture<Boolean> granted) {}

  private final Scheduler scheduler;
  private final Queue<Waiter> waiters = new ArrayDeque<>();
  private int free;

  public Permits(Scheduler scheduler, int count) {
    this.scheduler = scheduler;
    this.free = count;
  }

  public void acquire(int count) {
    scheduler.join(request(count));
  }

  public void release(int count) {
    List<Waiter> served = new ArrayList<>();
    synchronized (this) {
      free += count;
      while (!waiters.isEmpty() && waiters.element().count() <= free) {
        free -= waiters.element().count();
        served.add(waiters.remove());
      }
    }
    served.forEach(waiter -> waiter.granted().complete(true));
  }

  /** Runs a task while it holds one permit. */
  @CanIgnoreReturnValue
  public <T> T holding(Supplier<T> task) {
    acquire(1);
    try {
      return task.get();
    } finally {
      release(1);
    }
  }

  /**
   * Returns an executor that runs each task once a permit is free for it. Its callers never wait.
   */
  public Executor executor() {
    return task -> {
      var unused =
          request(1)
              .thenRunAsync(
                  () -> {
                    try {
                      task.run();
                    } finally {
                      release(1);
                    }
                  },
                  scheduler);
    };
  }

  private synchronized CompletableFuture<Boolean> request(int count) {
    if (waiters.isEmpty() && count <= free) {
      free -= count;
      return CompletableFuture.completedFuture(true);
    }
    Waiter waiter = new Waiter(count, new CompletableFuture<>());
    waiters.add(waiter);
    return waiter.granted();
  }
}
