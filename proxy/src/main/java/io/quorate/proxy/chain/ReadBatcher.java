package io.quorate.proxy.chain;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.quorate.client.UnreachableException;
import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.key.KeyPath;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Scheduler;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * Reads single keys. Those that wait at the same time share a round, which begins after each of
 * them did. Every round pays for a read index, so it makes few and large ones.
 */
final class ReadBatcher {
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
  private final Scheduler scheduler;
  private final Queue<Waiting> queue = new ArrayDeque<>();
  private int rounds;
  private int expected;

  /** Until then, a round begins only if it has as many callers as are expected. */
  private Deadline patience;

  private boolean timerSet;

  ReadBatcher(ChainClient chain, Scheduler scheduler) {
    this.chain = chain;
    this.scheduler = scheduler;
    this.patience = scheduler.deadline(Duration.ZERO);
  }

  synchronized CompletableFuture<Optional<Bytes>> get(KeyPath key) {
    Waiting waiting = new Waiting(key, new CompletableFuture<>());
    queue.add(waiting);
    beginRounds();
    return waiting.value();
  }

  private synchronized void beginRounds() {
    while (rounds < ROUNDS_AT_ONCE
        && !queue.isEmpty()
        && (queue.size() >= expected || patience.hasPassed())) {
      List<Waiting> round = take(Limits.KEYS_AT_ONCE);
      rounds++;
      expect(Limits.KEYS_AT_ONCE, OVERLAP_AFTER);
      scheduler.execute(() -> serve(round));
    }
    if (rounds < ROUNDS_AT_ONCE && !queue.isEmpty() && !timerSet) {
      timerSet = true;
      scheduler.schedule(patience.remaining(), this::beginRounds);
    }
  }

  private void expect(int callers, Duration wait) {
    expected = Math.min(callers, Limits.KEYS_AT_ONCE);
    patience = scheduler.deadline(wait);
    timerSet = false;
  }

  private void serve(List<Waiting> round) {
    List<KeyPath> keys =
        round.stream()
            .map(Waiting::key)
            .distinct()
            .sorted(Comparator.comparing(KeyPath::key))
            .toList();
    try {
      Map<KeyPath, ProvedState.Item> items = chain.read(state -> fetch(state, keys));
      end(round.size());
      round.forEach(
          waiting ->
              waiting
                  .value()
                  .complete(Optional.ofNullable(requireNonNull(items.get(waiting.key())).value())));
    } catch (RuntimeException | Error e) {
      if (e instanceof UnreachableException) {
        // Those who came meanwhile would each wait for one more timeout.
        round.addAll(take(Integer.MAX_VALUE));
      }
      end(0);
      round.forEach(waiting -> waiting.value().completeExceptionally(e));
    }
  }

  private Map<KeyPath, ProvedState.Item> fetch(ProvedState state, List<KeyPath> keys) {
    int own = keys.size() < WORTH_SPLITTING ? keys.size() : keys.size() / 2;
    CompletableFuture<List<ProvedState.Item>> rest =
        own == keys.size()
            ? CompletableFuture.completedFuture(List.of())
            : scheduler.async(() -> state.items(keys.subList(own, keys.size())));
    List<ProvedState.Item> first = state.items(keys.subList(0, own));
    return Stream.concat(first.stream(), scheduler.join(rest).stream())
        .collect(toMap(ProvedState.Item::key, item -> item));
  }

  private synchronized void end(int served) {
    rounds--;
    expect(queue.size() + served, served > 1 ? GATHERING : Duration.ZERO);
    beginRounds();
  }

  private synchronized List<Waiting> take(int most) {
    List<Waiting> taken = new ArrayList<>();
    while (!queue.isEmpty() && taken.size() < most) {
      taken.add(queue.remove());
    }
    return taken;
  }
}
