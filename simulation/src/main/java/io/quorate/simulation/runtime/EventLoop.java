package io.quorate.simulation.runtime;

import static java.util.Objects.requireNonNull;

import io.quorate.proxy.runtime.Scheduler;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Runs blocking code on virtual time, in an order that depends on the seed alone.
 *
 * <p>Each task has a real thread, but only the thread that holds the turn runs. When that one waits
 * or ends, it takes the next event from the queue and passes the turn on. So time jumps from event
 * to event, and nothing ever runs at the same moment as anything else. The thread that made the
 * loop has the first turn.
 */
public final class EventLoop implements AutoCloseable {
  /** A task starts up to this much late, so that seeds differ in who goes first. */
  private static final long JITTER_NANOS = 200_000;

  /** What happens at some moment: a callback, the start of a task, or the end of a wait. */
  private record Event(
      long time,
      long order,
      SimulatedProcess process,
      @Nullable Runnable task,
      boolean mayWait,
      @Nullable Wait ended) {}

  private static final class Wait {
    final Strand strand;
    final SimulatedProcess process;
    boolean over;

    Wait(Strand strand, SimulatedProcess process) {
      this.strand = strand;
      this.process = process;
    }
  }

  /** One real thread. */
  private static final class Strand {
    final Semaphore turn = new Semaphore(0);
    @Nullable Event assigned;
  }

  private final Queue<Event> queue =
      new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingLong(Event::order));
  private final Deque<Strand> idle = new ArrayDeque<>();
  private final Set<Wait> waits = new LinkedHashSet<>();
  private final RandomGenerator random;
  private final Trace trace = new Trace();
  private final Strand driver = new Strand();
  private Strand running = driver;
  private @Nullable SimulatedProcess current;
  private @Nullable Throwable failure;
  private boolean inCallback;
  private long now;
  private long events;

  public EventLoop(RandomGenerator random) {
    this.random = random;
  }

  /** Returns the nanoseconds since the loop began. */
  public long now() {
    return now;
  }

  public Trace trace() {
    return trace;
  }

  /** Returns the process whose code is running, if any event has run. */
  public Optional<SimulatedProcess> current() {
    return Optional.ofNullable(current);
  }

  /** Ends the run: the thread that made the loop gets this failure when it next waits. */
  public void fail(Throwable cause) {
    if (failure == null) {
      failure = cause;
      waits.stream().filter(wait -> wait.strand == driver).forEach(this::wake);
    }
  }

  void start(SimulatedProcess process, Duration delay, Runnable task) {
    queue.add(
        new Event(
            now + delay.toNanos() + random.nextLong(JITTER_NANOS),
            events++,
            process,
            task,
            true,
            null));
  }

  /** Has a task that never waits run on whichever thread has the turn, which is far cheaper. */
  void callBack(SimulatedProcess process, Duration delay, Runnable task) {
    queue.add(new Event(now + delay.toNanos(), events++, process, task, false, null));
  }

  void await(SimulatedProcess process, CompletableFuture<?> event, Duration most) {
    if (inCallback) {
      throw new IllegalStateException("A callback of the simulation must not wait.");
    }
    Wait wait = new Wait(running, process);
    throwIfFailed(wait);
    waits.add(wait);
    if (most.compareTo(Scheduler.FOR_EVER) < 0) {
      queue.add(new Event(now + most.toNanos(), events++, process, null, false, wait));
    }
    var unused = event.whenComplete((result, thrown) -> wake(wait));
    passTurn(wait.strand, next());
    throwIfFailed(wait);
  }

  /** Wakes a killed process's threads, which then unwind. */
  void interrupt(SimulatedProcess process) {
    waits.stream().filter(wait -> wait.process == process).forEach(this::wake);
  }

  private void throwIfFailed(Wait wait) {
    if (failure != null && wait.strand == driver) {
      throw new AssertionError(
          "At " + Duration.ofNanos(now) + " of the simulation: " + failure, failure);
    }
  }

  private void wake(Wait wait) {
    if (!wait.over) {
      queue.add(
          new Event(
              now + random.nextLong(JITTER_NANOS), events++, wait.process, null, false, wait));
    }
  }

  /** Runs callbacks up to the next event that needs a thread, and returns that. */
  private Event next() {
    while (true) {
      if (queue.isEmpty()) {
        fail(new IllegalStateException("Every thread waits, and nothing will ever happen."));
      }
      Event event = queue.remove();
      Wait ended = event.ended();
      if (ended != null ? ended.over : !event.process().isAlive()) {
        continue;
      }
      now = event.time();
      current = event.process();
      trace.add(now);
      if (ended != null) {
        ended.over = true;
        waits.remove(ended);
      }
      if (ended != null || event.mayWait()) {
        return event;
      }
      inCallback = true;
      run(event);
      inCallback = false;
    }
  }

  /** Gives the turn to an event's thread, and returns when this strand has it again. */
  private void passTurn(Strand from, Event event) {
    Wait ended = event.ended();
    Strand to = ended != null ? ended.strand : idle.isEmpty() ? newWorker() : idle.pop();
    to.assigned = event;
    running = to;
    if (to != from) {
      to.turn.release();
      from.turn.acquireUninterruptibly();
    }
  }

  private Strand newWorker() {
    Strand strand = new Strand();
    Thread thread = new Thread(() -> work(strand), "simulation");
    thread.setDaemon(true);
    thread.start();
    return strand;
  }

  private void work(Strand strand) {
    strand.turn.acquireUninterruptibly();
    while (strand.assigned != null) {
      run(strand.assigned);
      strand.assigned = null;
      Event next = next();
      idle.push(strand);
      passTurn(strand, next);
    }
  }

  private void run(Event event) {
    try {
      requireNonNull(event.task()).run();
    } catch (Crash killed) {
      trace.add(String.valueOf(killed.getMessage()));
    } catch (RuntimeException | Error e) {
      fail(e);
    }
  }

  /**
   * Kills every process that has a thread, and ends the threads. Only the thread that made the loop
   * may call this.
   */
  @Override
  public void close() {
    failure = null;
    while (!waits.isEmpty()) {
      Wait oldest = waits.iterator().next();
      queue.clear();
      oldest.process.kill();
      wake(oldest);
      Wait own = new Wait(driver, oldest.process);
      queue.add(new Event(now + 2 * JITTER_NANOS, events++, oldest.process, null, false, own));
      passTurn(driver, next());
    }
    queue.clear();
    idle.forEach(strand -> strand.turn.release());
    idle.clear();
  }
}
