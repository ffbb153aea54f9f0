package io.quorate.proxy.dispatch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueueModelTest {
  @ParameterizedTest
  @CsvSource({"30,19,4,32.7801", "40,27,5,49.6036", "50,36,5,68.3323", "60,45,6,87.5065"})
  void givesThePapersRatesAndTheLimitsThatEarnMost(
      double service, long arrival, int limit, double revenue) {
    assertThat(QueueModel.USUAL.bestArrival(service)).isEqualTo(arrival);
    assertThat(QueueModel.USUAL.bestLimit(service, (double) arrival)).isEqualTo(limit);
    assertThat(
            IntStream.range(1, 200)
                .mapToDouble(other -> QueueModel.USUAL.revenue(service, (double) arrival, other))
                .max()
                .orElseThrow())
        .isEqualTo(QueueModel.USUAL.revenue(service, (double) arrival, limit))
        .isCloseTo(revenue, within(0.0001));
  }

  @Test
  void aQueueLearnsItsShardsRateAndFollowsAChange() {
    ShardQueue queue = new ShardQueue();
    Queue<ShardQueue.Ticket> open = new ArrayDeque<>();
    long now = 0;
    for (int[] shard : new int[][] {{1_000, 100}, {50, 100}, {400, 100}, {1_000, 1_000}}) {
      int rate = shard[0];
      long blockNanos = shard[1] * 1_000_000L;
      for (long end = now + 1_000 * blockNanos; now < end; ) {
        while (queue.signal != ShardQueue.Signal.STOP) {
          open.add(queue.sent(now));
        }
        now += blockNanos + 1_000_000_000L * open.size() / rate;
        while (!open.isEmpty()) {
          queue.served(open.remove(), now);
        }
      }
      assertThat(queue.rate).isBetween(0.7 * rate, (double) rate);
      assertThat(queue.limit() / queue.rate)
          .as("the seconds of work under way")
          .isLessThan(10 * blockNanos / 1e9);
    }
  }
}
