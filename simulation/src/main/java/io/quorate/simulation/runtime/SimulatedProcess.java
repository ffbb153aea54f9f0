package io.quorate.simulation.runtime;

import io.quorate.proxy.runtime.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One life of a process: its threads, its clock and its log. */
public final class SimulatedProcess implements Scheduler {
  private final EventLoop loop;
  private final Computer computer;
  private final String name;
  private final Consumer<byte[]> log;
  private final List<Runnable> onDeath = new ArrayList<>();
  private boolean alive = true;
  private int waitsToLive = -1;

  public SimulatedProcess(EventLoop loop, Computer computer, String name, Consumer<byte[]> log) {
    this.loop = loop;
    this.computer = computer;
    this.name = name;
    this.log = log;
  }

  public Computer computer() {
    return computer;
  }

  public boolean isAlive() {
    return alive;
  }

  public Instant now() {
    return computer.timeAt(loop.now());
  }

  public void log(byte[] text) {
    log.accept(text);
  }

  @Override
  public long nanoTime() {
    return loop.now();
  }

  @Override
  public void schedule(Duration delay, Runnable task) {
    loop.start(this, delay, task);
  }

  /** As {@link #schedule}, for a task that never waits. */
  public void callBack(Duration delay, Runnable task) {
    loop.callBack(this, delay, task);
  }

  @Override
  public boolean await(CompletableFuture<?> event, Duration most) {
    mayDie();
    loop.await(this, event, most);
    checkAlive();
    return event.isDone();
  }

  /** Counts as a wait for {@link #killAfterWaits}, and takes no time. */
  public void mayDie() {
    if (waitsToLive >= 0 && waitsToLive-- == 0) {
      kill();
    }
    checkAlive();
  }

  public Trace trace() {
    return loop.trace();
  }

  public void sleep(Duration span) {
    await(new CompletableFuture<>(), span);
  }

  /**
   * Has the process die when it has waited so many more times, which may be at any request or
   * pause.
   */
  public void killAfterWaits(int count) {
    waitsToLive = count;
  }

  public void onDeath(Runnable action) {
    onDeath.add(action);
  }

  /** As kill -9: no task of it starts any more, and its threads unwind. */
  public void kill() {
    if (alive) {
      alive = false;
      loop.trace().add(name);
      loop.interrupt(this);
      onDeath.forEach(Runnable::run);
    }
  }

  /** Throws {@link Crash} if the process has been killed. */
  public void checkAlive() {
    if (!alive) {
      throw new Crash(name);
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
