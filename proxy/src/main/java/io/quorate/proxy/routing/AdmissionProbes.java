package io.quorate.proxy.routing;

import io.quorate.protocol.PublicKey;
import io.quorate.proxy.runtime.Deadline;
import io.quorate.proxy.runtime.Futures;
import io.quorate.proxy.runtime.Scheduler;
import io.quorate.proxy.shards.ShardClients;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Finds out whether shards are up and admit a signer. Callers share each answer, or each failure.
 */
final class AdmissionProbes {
  private static final Duration ANSWER_LASTS = Duration.ofSeconds(1);

  private record Probe(CompletableFuture<?> answer, Deadline stale) {}

  private final ShardClients shards;
  private final PublicKey signer;
  private final Map<Integer, Probe> probes = new HashMap<>();

  AdmissionProbes(ShardClients shards, PublicKey signer) {
    this.shards = shards;
    this.signer = signer;
  }

  /** Ends when these shards have all proved that they admit the signer. */
  CompletableFuture<?> probe(List<Integer> numbers) {
    return Futures.all(numbers.stream().map(this::probe).toList());
  }

  private synchronized CompletableFuture<?> probe(int shard) {
    Probe last = probes.get(shard);
    if (last == null || (last.answer().isDone() && last.stale().hasPassed())) {
      Scheduler scheduler = shards.environment().scheduler();
      last =
          new Probe(
              scheduler.async(() -> shards.get(shard).checkAdmitted(signer)),
              scheduler.deadline(ANSWER_LASTS));
      probes.put(shard, last);
    }
    return last.answer();
  }
}
