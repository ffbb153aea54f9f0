package io.quorate.machine;

import java.util.Arrays;
import java.util.concurrent.CountedCompleter;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs jobs on lanes, each lane in order. A job with several lanes runs once, on the last of them
 * to reach it. A lane that waits holds no thread.
 */
final class Schedule {
  private final long[] lanesOf;
  private final int[][] queues;
  private final int[] positions;
  private final AtomicIntegerArray awaited;
  private final IntConsumer job;

  /** Takes each job's lanes as the bits of a number. */
  Schedule(long[] lanesOf, int lanes, IntConsumer job) {
    this.lanesOf = lanesOf;
    this.job = job;
    positions = new int[lanes];
    queues = new int[lanes][];
    Arrays.setAll(
        queues,
        lane ->
            IntStream.range(0, lanesOf.length)
                .filter(i -> (lanesOf[i] >>> lane & 1) != 0)
                .toArray());
    awaited = new AtomicIntegerArray(LongStream.of(lanesOf).mapToInt(Long::bitCount).toArray());
  }

  /** Returns when all have run. */
  void run(ForkJoinPool threads) {
    threads.invoke(new Stretch(null, 0, -1L >>> (Long.SIZE - queues.length)));
  }

  /** Sets other lanes going, and follows its own until that ends or has to wait. */
  private final class Stretch extends CountedCompleter<Void> {
    private final int lane;
    private final long others;

    Stretch(@Nullable Stretch parent, int lane, long others) {
      super(parent);
      this.lane = lane;
      this.others = others;
    }

    @Override
    public void compute() {
      release(others);
      while (positions[lane] < queues[lane].length) {
        int next = queues[lane][positions[lane]++];
        if (awaited.decrementAndGet(next) > 0) {
          break;
        }
        job.accept(next);
        release(lanesOf[next]);
      }
      propagateCompletion();
    }

    private void release(long lanes) {
      var root = (Stretch) getRoot();
      for (long rest = lanes & ~(1L << lane); rest != 0; rest &= rest - 1) {
        root.addToPendingCount(1);
        var unused = new Stretch(root, Long.numberOfTrailingZeros(rest), 0).fork();
      }
    }
  }
}
