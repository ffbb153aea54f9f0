package io.quorate.proxy.runtime;

import java.time.Duration;
import java.util.function.Consumer;

/**
 * Runs tasks again and again until it is closed. A task's failure is reported when it is new, and
 * the task is tried again.
 */
public final class PeriodicTasks implements AutoCloseable {
  private final Scheduler scheduler;
  private final Consumer<RuntimeException> report;
  private volatile boolean closed;

  public PeriodicTasks(Scheduler scheduler, Consumer<RuntimeException> report) {
    this.scheduler = scheduler;
    this.report = report;
  }

  /** Runs a task after each pause, beginning with a pause. */
  public void every(Duration pause, Runnable task) {
    scheduler.schedule(pause, () -> run(pause, task, ""));
  }

  /** As {@link #every}, beginning with a run. */
  public void nowAndEvery(Duration pause, Runnable task) {
    scheduler.execute(() -> run(pause, task, ""));
  }

  /** Runs a task now, beside the caller, and not again. */
  public void once(Runnable task) {
    scheduler.execute(
        () -> {
          var unused = closed ? "" : attempt(task, "");
        });
  }

  private void run(Duration pause, Runnable task, String lastFailure) {
    if (!closed) {
      String failure = attempt(task, lastFailure);
      scheduler.schedule(pause, () -> run(pause, task, failure));
    }
  }

  private String attempt(Runnable task, String lastFailure) {
    try {
      task.run();
      return "";
    } catch (RuntimeException e) {
      if (!closed && !e.toString().equals(lastFailure)) {
        report.accept(e);
      }
      return e.toString();
    }
  }

  public boolean isClosed() {
    return closed;
  }

  /** A run that is under way goes on to its end. */
  @Override
  public void close() {
    closed = true;
  }
}
