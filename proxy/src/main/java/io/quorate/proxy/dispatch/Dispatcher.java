package io.quorate.proxy.dispatch;

import static java.util.stream.Collectors.toCollection;

import io.quorate.client.UnreachableException;
import io.quorate.protocol.InputException;
import io.quorate.protocol.Printable;
import io.quorate.proxy.chain.ProvedWrite;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Threads;
import io.quorate.proxy.tree.TreeClient;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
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

  private static final class Lane {
    final int shard;
    final ShardQueue queue = new ShardQueue();
    final Queue<Job> held = new ArrayDeque<>();
    Deadline resting = Deadline.in(Duration.ZERO);

    Lane(int shard) {
      this.shard = shard;
    }
  }

  private final Policy policy;
  private final Executor threads;
  private final List<Lane> lanes;
  private final Queue<Job> free = new ArrayDeque<>();
  private long jobs;
  private int turn;

  public Dispatcher(List<Integer> shards, Policy policy, Executor threads) {
    this.policy = policy;
    this.threads = threads;
    // Clients that know nothing yet must not all begin with the same shard.
    lanes = shards.stream().map(Lane::new).collect(toCollection(ArrayList::new));
    Collections.shuffle(lanes);
  }

  /** Sends work to a shard, or to {@link TreeClient#ANY}, once there is room. */
  public synchronized CompletableFuture<ProvedWrite> submit(
      int shard, Deadline deadline, IntFunction<CompletableFuture<ProvedWrite>> work) {
    Job job = new Job(jobs++, deadline, work, new CompletableFuture<>());
    (shard != TreeClient.ANY
            ? lane(shard).held
            : policy == Policy.ROUND_ROBIN ? inTurn(awake()).held : free)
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
            .map(lane -> lane.queue.signal)
            .min(Comparator.naturalOrder())
            .orElseThrow();
    return inTurn(awake().stream().filter(lane -> lane.queue.signal == best).toList()).shard;
  }

  public synchronized void rest(int shard) {
    lane(shard).resting = Deadline.in(REST);
  }

  private void pump() {
    for (Lane lane : lanes) {
      // Its own work goes first, unless work for any shard has waited longer.
      while (hasRoom(lane) && !lane.held.isEmpty()) {
        boolean older =
            !free.isEmpty()
                && free.element().order() < lane.held.element().order()
                && lane.resting.hasPassed();
        start(lane, (older ? free : lane.held).remove());
      }
    }
    Comparator<Lane> order =
        policy == Policy.SIGNALS
            ? Comparator.<Lane, ShardQueue.Signal>comparing(lane -> lane.queue.signal)
                .thenComparingDouble(lane -> -lane.queue.revenue)
            : Comparator.<Lane>comparingInt(lane -> lane.queue.length)
                .thenComparingDouble(lane -> -lane.queue.rate);
    while (!free.isEmpty()) {
      Optional<Lane> best = awake().stream().filter(Dispatcher::hasRoom).min(order);
      if (best.isEmpty()) {
        return;
      }
      start(best.get(), free.remove());
    }
  }

  private void start(Lane lane, Job job) {
    if (job.deadline().hasPassed()) {
      threads.execute(
          () ->
              job.result()
                  .completeExceptionally(
                      new UnreachableException(
                          "Shard "
                              + lane.shard
                              + " was full for the whole timeout, so the write was not sent.")));
      return;
    }
    ShardQueue.Ticket ticket = lane.queue.sent(System.nanoTime());
    var unused =
        CompletableFuture.completedFuture(lane.shard)
            .thenComposeAsync(job.work()::apply, threads)
            .whenComplete(
                (written, failure) -> {
                  ended(lane, ticket, failure);
                  if (failure == null) {
                    job.result().complete(written);
                  } else {
                    job.result().completeExceptionally(failure);
                  }
                });
  }

  private synchronized void ended(
      Lane lane, ShardQueue.Ticket ticket, @Nullable Throwable failure) {
    if (failure == null) {
      lane.queue.served(ticket, System.nanoTime());
    } else {
      lane.queue.failed();
      if (!(Threads.cause(failure) instanceof InputException)) {
        rest(lane.shard);
      }
    }
    threads.execute(
        () -> {
          synchronized (this) {
            pump();
          }
        });
  }

  private List<Lane> awake() {
    List<Lane> awake = lanes.stream().filter(lane -> lane.resting.hasPassed()).toList();
    return awake.isEmpty() ? lanes : awake;
  }

  private Lane inTurn(List<Lane> among) {
    return among.get(Math.floorMod(turn++, among.size()));
  }

  private Lane lane(int shard) {
    return lanes.stream().filter(lane -> lane.shard == shard).findAny().orElseThrow();
  }

  private static boolean hasRoom(Lane lane) {
    return lane.queue.signal != ShardQueue.Signal.STOP;
  }
}
