package io.quorate.node;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Timer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.quorate.machine.TxResult;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Counts the blocks that a node has committed since it started. */
final class BlockMetrics {
  final PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Timer blocks =
      Timer.builder("quorate.block").description("Running and committing a block").register(meters);
  private final Counter applied = transactions("ok");
  private final Counter failed = transactions("failed");
  private final LongAdder busyNanos = new LongAdder();
  private volatile @Nullable Instant blockTime;

  void count(Instant time, List<TxResult> results, Duration took) {
    blockTime = time;
    blocks.record(took);
    busyNanos.add(results.isEmpty() ? 0 : took.toNanos());
    results.forEach(result -> (result.code() == 0 ? applied : failed).increment());
  }

  /** Returns the time that the last block bears. */
  Optional<Instant> blockTime() {
    return Optional.ofNullable(blockTime);
  }

  /**
   * Returns how many of some things it has done for each second spent on blocks with transactions.
   */
  Optional<Long> perBusySecond(long count) {
    return Optional.of(busyNanos.sum())
        .filter(nanos -> nanos > 0)
        .map(nanos -> Math.round(count * 1e9 / nanos));
  }

  long transactions() {
    return (long) (applied.count() + failed.count());
  }

  private Counter transactions(String result) {
    return Counter.builder("quorate.transactions").tag("result", result).register(meters);
  }
}
