package io.quorate.proxy;

import io.quorate.client.UnreachableException;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.state.KeyPath;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Function;

/**
 * Reads single keys. Those that wait at the same time share a request, which begins after each of
 * them did.
 */
final class Reader {
  /** One round can be verified while the other is on the wire. */
  private static final int ROUNDS_AT_ONCE = 2;

  private record Waiting(KeyPath key, CompletableFuture<Optional<Bytes>> value) {}

  private final Function<List<KeyPath>, List<Optional<Bytes>>> newest;
  private final Queue<Waiting> queue = new ArrayDeque<>();
  private final Executor threads =
      Executors.newCachedThreadPool(task -> Threads.daemon("quorate-reader", task));
  private int rounds;

  Reader(Function<List<KeyPath>, List<Optional<Bytes>>> newest) {
    this.newest = newest;
  }

  synchronized CompletableFuture<Optional<Bytes>> get(KeyPath key) {
    Waiting waiting = new Waiting(key, new CompletableFuture<>());
    queue.add(waiting);
    if (rounds < ROUNDS_AT_ONCE) {
      rounds++;
      threads.execute(this::serve);
    }
    return waiting.value();
  }

  private void serve() {
    for (List<Waiting> round = take(); !round.isEmpty(); round = take()) {
      try {
        List<Optional<Bytes>> values = newest.apply(round.stream().map(Waiting::key).toList());
        for (int i = 0; i < round.size(); i++) {
          round.get(i).value().complete(values.get(i));
        }
      } catch (UnreachableException e) {
        // Those who came meanwhile would each wait for one more timeout.
        round.addAll(takeAll());
        round.forEach(waiting -> waiting.value().completeExceptionally(e));
      } catch (RuntimeException | Error e) {
        round.forEach(waiting -> waiting.value().completeExceptionally(e));
      }
    }
  }

  private synchronized List<Waiting> take() {
    List<Waiting> round = new ArrayList<>();
    while (!queue.isEmpty() && round.size() < Limits.KEYS_AT_ONCE) {
      round.add(queue.remove());
    }
    rounds -= round.isEmpty() ? 1 : 0;
    return round;
  }

  private synchronized List<Waiting> takeAll() {
    List<Waiting> all = List.copyOf(queue);
    queue.clear();
    return all;
  }
}
