package io.quorate.proxy.dispatch;

import static java.util.stream.Collectors.toCollection;

import io.quorate.client.UnreachableException;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.proxy.Environment;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Futures;
import io.quorate.proxy.runtime.Scheduler;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The distribution node. It gives work that any shard can do to one that has room, and holds back a
 * shard's own work while it has none.
 */
public final class Dispatcher {
  /** How long a shard that did not answer gets only its own work. */
  private static final Duration REST = Duration.ofSeconds(5);

  /** Stands for no choice of a shard. */
  public static final int ANY = 0;

  /** How the shard is chosen. */
  public enum Policy {
    /** Idle shards before started ones, and of those the one with the highest revenue. */
    SIGNALS,
    /** The shard with the least under way, and of those the fastest. */
    SHORTEST,
    /** Each in turn, however full. It is the baseline. */
    ROUND_ROBIN;

    public static final Policy USUAL = SIGNALS;

    public static Policy parse(String name) {
      return Stream.of(values())
          .filter(policy -> policy.name().replace('_', '-').equalsIgnoreCase(name))
          .findAny()
          .orElseThrow(
              () ->
                  new InputException(
                      "The dispatch is signals, shortest or round-robin, not %s.",
                      Printable.brief(name)));
    }
  }

  private record Job(
      long order,
      Deadline deadline,
      IntFunction<CompletableFuture<ProvedWrite>> work,
      CompletableFuture<ProvedWrite> result) {}

  private static final class Target {
    final int shard;
    final ShardQueue queue = new ShardQueue();
    final Queue<Job> held = new ArrayDeque<>();
    Deadline resting;

    Target(int shard, Deadline resting) {
      this.resting = resting;
      this.shard = shard;
    }
  }

  private final Policy policy;
  private final Scheduler scheduler;
  private final List<Target> targets;
  private final Queue<Job> free = new ArrayDeque<>();
  private long jobs;
  private int turn;

  public Dispatcher(List<Integer> shards, Policy policy, Environment environment) {
    this.policy = policy;
    this.scheduler = environment.scheduler();
    // Clients that know nothing yet must not all begin with the same shard.
    targets =
        shards.stream()
            .map(shard -> new Target(shard, scheduler.deadline(Duration.ZERO)))
            .collect(toCollection(ArrayList::new));
    Collections.shuffle(targets, new Random(environment.random().nextLong()));
  }

  /** Sends work to a shard, or to {@link #ANY}, once there is room. */
  public synchronized CompletableFuture<ProvedWrite> submit(
      int shard, Deadline deadline, IntFunction<CompletableFuture<ProvedWrite>> work) {
    Job job = new Job(jobs++, deadline, work, new CompletableFuture<>());
    (shard != ANY ? target(shard).held : policy == Policy.ROUND_ROBIN ? inTurn(awake()).held : free)
        .add(job);
    pump();
    return job.result();
  }

  /**
   * Returns the home for a new directory. Those with the best signal take turns, as the choice
   * lasts.
   */
  public synchronized int home() {
    ShardQueue.Signal best =
        awake().stream()
            .map(target -> target.queue.signal)
            .min(Comparator.naturalOrder())
            .orElseThrow();
    return inTurn(awake().stream().filter(target -> target.queue.signal == best).toList()).shard;
  }

  public synchronized void rest(int shard) {
    target(shard).resting = scheduler.deadline(REST);
  }

  private void pump() {
    for (Target target : targets) {
      // Its own work goes first, unless work for any shard has waited longer.
      while (hasRoom(target) && !target.held.isEmpty()) {
        boolean older =
            !free.isEmpty()
                && free.element().order() < target.held.element().order()
                && target.resting.hasPassed();
        start(target, (older ? free : target.held).remove());
      }
    }
    Comparator<Target> order =
        policy == Policy.SIGNALS
            ? Comparator.<Target, ShardQueue.Signal>comparing(target -> target.queue.signal)
                .thenComparingDouble(target -> -target.queue.revenue)
            : Comparator.<Target>comparingInt(target -> target.queue.length)
                .thenComparingDouble(target -> -target.queue.rate);
    while (!free.isEmpty()) {
      Optional<Target> best = awake().stream().filter(Dispatcher::hasRoom).min(order);
      if (best.isEmpty()) {
        return;
      }
      start(best.get(), free.remove());
    }
  }

  private void start(Target target, Job job) {
    if (job.deadline().hasPassed()) {
      scheduler.execute(
          () ->
              job.result()
                  .completeExceptionally(
                      new UnreachableException(
                          "Shard "
                              + target.shard
                              + " was full for the whole timeout, so the write was not sent.")));
      return;
    }
    ShardQueue.Ticket ticket = target.queue.sent(scheduler.nanoTime());
    Futures.forward(
        CompletableFuture.completedFuture(target.shard)
            .thenComposeAsync(job.work()::apply, scheduler)
            .whenComplete((written, failure) -> ended(target, ticket, failure)),
        job.result());
  }

  private synchronized void ended(
      Target target, ShardQueue.Ticket ticket, @Nullable Throwable failure) {
    if (failure == null) {
      target.queue.served(ticket, scheduler.nanoTime());
    } else {
      target.queue.failed();
      if (!(Futures.cause(failure) instanceof InputException)) {
        rest(target.shard);
      }
    }
    scheduler.execute(
        () -> {
          synchronized (this) {
            pump();
          }
        });
  }

  private List<Target> awake() {
    List<Target> awake = targets.stream().filter(target -> target.resting.hasPassed()).toList();
    return awake.isEmpty() ? targets : awake;
  }

  private Target inTurn(List<Target> among) {
    return among.get(Math.floorMod(turn++, among.size()));
  }

  private Target target(int shard) {
    return targets.stream().filter(target -> target.shard == shard).findAny().orElseThrow();
  }

  private static boolean hasRoom(Target target) {
    return target.queue.signal != ShardQueue.Signal.STOP;
  }
}
