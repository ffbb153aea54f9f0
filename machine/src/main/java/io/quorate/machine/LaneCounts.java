package io.quorate.machine;

import io.quorate.protocol.wire.QueryWire;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** What the lanes have done: since the node started, and between the last two checkpoints. */
final class LaneCounts {
  private static final int COMMANDS = 0;
  private static final int CROSSING = 1;
  private static final int WIDE = 2;
  private static final int PARALLEL = 3;
  private static final int REPREDICTED = 4;
  private static final int SPOILED = 5;
  private static final int LOADS = 6;

  private final AtomicLongArray counts;
  private long[] atCheckpoint;
  private volatile QueryWire.Lanes.Period last;
  private final AtomicLong checkpoints = new AtomicLong();

  LaneCounts(int lanes) {
    counts = new AtomicLongArray(LOADS + lanes);
    atCheckpoint = new long[counts.length()];
    last = period(i -> 0);
  }

  QueryWire.Lanes.Builder report() {
    return QueryWire.Lanes.newBuilder()
        .setTotal(period(counts::get))
        .setLast(last)
        .setCheckpoints(checkpoints.get());
  }

  void access(int lane) {
    counts.incrementAndGet(LOADS + lane);
  }

  void command(boolean crossing) {
    counts.incrementAndGet(COMMANDS);
    if (crossing) {
      counts.incrementAndGet(CROSSING);
    }
  }

  void wide() {
    command(counts.length() > LOADS + 1);
    counts.incrementAndGet(WIDE);
  }

  void attempted(boolean stood, boolean strayed) {
    counts.incrementAndGet(stood ? PARALLEL : strayed ? REPREDICTED : SPOILED);
  }

  void checkpoint() {
    checkpoints.incrementAndGet();
    long[] before = atCheckpoint;
    last = period(i -> counts.get(i) - before[i]);
    atCheckpoint = IntStream.range(0, counts.length()).mapToLong(counts::get).toArray();
  }

  private QueryWire.Lanes.Period period(IntToLongFunction count) {
    return QueryWire.Lanes.Period.newBuilder()
        .addAllLoads(IntStream.range(LOADS, counts.length()).mapToLong(count).boxed().toList())
        .setCommands(count.applyAsLong(COMMANDS))
        .setCrossing(count.applyAsLong(CROSSING))
        .setWide(count.applyAsLong(WIDE))
        .setParallel(count.applyAsLong(PARALLEL))
        .setRepredicted(count.applyAsLong(REPREDICTED))
        .setSpoiled(count.applyAsLong(SPOILED))
        .build();
  }
}
