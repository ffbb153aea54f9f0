package io.quorate.monitor;

import io.quorate.proxy.runtime.Scheduler;
import java.time.Duration;
import java.util.Queue;

/**
 * What the node tells its monitor: when the next block is due, and which blocks carry the engine's
 * evidence. No call waits.
 */
public final class BlockSchedule {
  private final Duration heartbeat;
  private final Queue<Long> withEvidence = new java.util.concurrent.ConcurrentLinkedQueue<>();
  private final Scheduler scheduler;
  private long dueAt;
  private boolean running;

  /** Takes the engine's interval between empty blocks. */
  public BlockSchedule(Duration heartbeat, Scheduler scheduler) {
    this.scheduler = scheduler;
    this.dueAt = scheduler.nanoTime();
    this.heartbeat = heartbeat;
  }

  /** A transaction entered the mempool. */
  public synchronized void admitted() {
    long now = scheduler.nanoTime();
    dueAt = dueAt - now > 0 ? now : dueAt;
  }

  public synchronized void blockBegan() {
    running = true;
  }

  /**
   * The engine follows a changed state with a block at once, and an unchanged one with a heartbeat.
   */
  public synchronized void committed(boolean changed) {
    running = false;
    dueAt = scheduler.nanoTime() + (changed ? 0 : heartbeat.toNanos());
  }

  public void sawEvidence(long height) {
    withEvidence.add(height);
  }

  Queue<Long> blocksWithEvidence() {
    return withEvidence;
  }

  /** Whether the node is running a block. */
  synchronized boolean isRunning() {
    return running;
  }

  Duration heartbeat() {
    return heartbeat;
  }

  /** Returns for how long a block has been due. One that this node is running has come. */
  synchronized Duration overdue() {
    return running ? Duration.ZERO : scheduler.since(dueAt);
  }

  /** Forgets the wait so far, which was this node's own doing. */
  synchronized void excuse() {
    long now = scheduler.nanoTime();
    dueAt = dueAt - now < 0 ? now : dueAt;
  }
}
