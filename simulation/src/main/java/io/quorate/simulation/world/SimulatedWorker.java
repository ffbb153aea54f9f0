package io.quorate.simulation.world;

import io.quorate.machine.wasm.CodeCache;
import io.quorate.node.jobs.JobRunner;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.proxy.runtime.Scheduler;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Runs jobs on virtual time, which passes by the fuel that they use. */
record SimulatedWorker(Scheduler scheduler) implements JobRunner {
  /**
   * Far slower than a real one, so that a job of a few milliseconds is still running when a fault
   * comes.
   */
  private static final long NANOS_PER_FUEL = 1_000;

  private static final class Missing extends RuntimeException {
    final transient Ranges ranges;

    Missing(Ranges ranges) {
      super(null, null, false, false);
      this.ranges = ranges;
    }
  }

  /**
   * A module runs on a thread of its own, which may not wait on the simulated network. So the job
   * starts again for each page that it lacks.
   */
  @Override
  public Result run(Order order) {
    Map<Ranges, QueryWire.Proof> pages = new HashMap<>();
    Function<Ranges, QueryWire.Proof> fetched =
        ranges -> Optional.ofNullable(pages.get(ranges)).orElseThrow(() -> new Missing(ranges));
    while (true) {
      try {
        Result result =
            Result.of(
                new Order(order.job(), order.call(), order.recorded(), fetched, order.abandoned()),
                CodeCache.NONE);
        if (scheduler.await(
            order.abandoned(), Duration.ofNanos(NANOS_PER_FUEL * result.outcome().fuel()))) {
          throw new IllegalStateException("The job was abandoned.");
        }
        return result;
      } catch (Missing missing) {
        pages.put(missing.ranges, order.input().apply(missing.ranges));
      }
    }
  }

  @Override
  public void close() {}
}
