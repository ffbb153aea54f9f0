package io.quorate.machine;

import io.quorate.machine.wasm.DeepThread;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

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
  private final Executor threads;
  private final AtomicInteger moving = new AtomicInteger(1);
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

  /** Takes each job's lanes as the bits of a number. */
  Schedule(long[] lanesOf, int lanes, Executor threads, IntConsumer job) {
    this.threads = threads;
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
  void run() {
    release(-1L >>> (Long.SIZE - queues.length));
    leave();
    DeepThread.await(ended);
  }

  private void release(long lanes) {
    for (long rest = lanes; rest != 0; rest &= rest - 1) {
      int lane = Long.numberOfTrailingZeros(rest);
      moving.incrementAndGet();
      threads.execute(() -> follow(lane));
    }
  }

  /** Follows a lane until it ends or has to wait. */
  private void follow(int lane) {
    try {
      while (positions[lane] < queues[lane].length) {
        int next = queues[lane][positions[lane]++];
        if (awaited.decrementAndGet(next) > 0) {
          break;
        }
        job.accept(next);
        release(lanesOf[next] & ~(1L << lane));
      }
      leave();
    } catch (RuntimeException | Error e) {
      ended.completeExceptionally(e);
    }
  }

  private void leave() {
    if (moving.decrementAndGet() == 0) {
      ended.complete(true);
    }
  }
}
