package io.quorate.proxy.chain;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.quorate.client.UnreachableException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Threads;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Reads single keys. Those that wait at the same time share a round, which begins after each of
 * them did. Every round pays for a read index, so it makes few and large ones.
 */
public final class ReadBatcher {
  private static final int ROUNDS_AT_ONCE = 2;

  /**
   * A round that lasts longer is probably waiting for a block, and the next need not wait for it.
   */
  private static final Duration OVERLAP_AFTER = Duration.ofMillis(50);

  /** Callers who were just served often come straight back, and are waited for this long. */
  private static final Duration GATHERING = Duration.ofMillis(4);

  /**
   * From this many keys, a round has two proofs: one is verified while the other is on the wire.
   */
  private static final int WORTH_SPLITTING = 64;

  private record Waiting(KeyPath key, CompletableFuture<Optional<Bytes>> value) {}

  private final ChainClient chain;
  private final Queue<Waiting> queue = new ArrayDeque<>();
  private final Executor threads =
      Executors.newCachedThreadPool(task -> Threads.daemon("quorate-reader", task));
  private int servers;
  private int expected;

  /** Until then, a round begins only if it has as many callers as are expected. */
  private Deadline patience = Deadline.in(Duration.ZERO);

  public ReadBatcher(ChainClient chain) {
    this.chain = chain;
  }

  public synchronized CompletableFuture<Optional<Bytes>> get(KeyPath key) {
    Waiting waiting = new Waiting(key, new CompletableFuture<>());
    queue.add(waiting);
    if (servers < ROUNDS_AT_ONCE) {
      servers++;
      threads.execute(this::serve);
    }
    if (queue.size() == expected) {
      notifyAll();
    }
    return waiting.value();
  }

  private void serve() {
    for (List<Waiting> round = take(); !round.isEmpty(); round = take()) {
      List<KeyPath> keys = round.stream().map(Waiting::key).toList();
      try {
        Map<KeyPath, ProvedState.Item> items = chain.read(state -> fetch(state, keys));
        expect(round.size());
        round.forEach(
            waiting ->
                waiting
                    .value()
                    .complete(
                        Optional.ofNullable(requireNonNull(items.get(waiting.key())).value())));
      } catch (RuntimeException | Error e) {
        if (e instanceof UnreachableException) {
          // Those who came meanwhile would each wait for one more timeout.
          round.addAll(takeAll());
        }
        expect(0);
        round.forEach(waiting -> waiting.value().completeExceptionally(e));
      }
    }
  }

  private Map<KeyPath, ProvedState.Item> fetch(ProvedState state, List<KeyPath> asked) {
    List<KeyPath> keys =
        asked.stream().distinct().sorted(Comparator.comparing(KeyPath::key)).toList();
    int own = keys.size() < WORTH_SPLITTING ? keys.size() : keys.size() / 2;
    CompletableFuture<List<ProvedState.Item>> rest =
        own == keys.size()
            ? CompletableFuture.completedFuture(List.of())
            : CompletableFuture.supplyAsync(
                () -> state.items(keys.subList(own, keys.size())), threads);
    List<ProvedState.Item> first = state.items(keys.subList(0, own));
    return Stream.concat(first.stream(), Threads.await(rest).stream())
        .collect(toMap(ProvedState.Item::key, item -> item));
  }

  private synchronized void expect(int served) {
    expected = Math.min(queue.size() + served, Limits.KEYS_AT_ONCE);
    patience = Deadline.in(served > 1 ? GATHERING : Duration.ZERO);
    notifyAll();
  }

  /** Returns nothing if this thread is to end. */
  private synchronized List<Waiting> take() {
    try {
      while (queue.size() < expected && !patience.hasPassed()) {
        TimeUnit.NANOSECONDS.timedWait(this, patience.remaining().toNanos());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    List<Waiting> round = new ArrayList<>();
    while (!queue.isEmpty() && round.size() < Limits.KEYS_AT_ONCE) {
      round.add(queue.remove());
    }
    if (round.isEmpty()) {
      servers--;
    } else {
      expected = Limits.KEYS_AT_ONCE;
      patience = Deadline.in(OVERLAP_AFTER);
    }
    return round;
  }

  private synchronized List<Waiting> takeAll() {
    List<Waiting> all = List.copyOf(queue);
    queue.clear();
    return all;
  }
}
