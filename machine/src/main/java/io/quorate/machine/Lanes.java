package io.quorate.machine;

import io.quorate.machine.wasm.DeepThread;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.wire.QueryWire;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;

/**
 * Runs a block's commands on one lane for each partition of the keys. The lanes run ahead, and then
 * each command in its turn is applied if what it read still holds, and is run again if not. So the
 * results are those of running in order, whatever the lanes, the map or the predictions.
 */
public final class Lanes implements AutoCloseable {
  public static final int MOST = Long.SIZE;

  /**
   * Waking the lanes takes about as long as this many writes, and handing a lane over this many.
   */
  private static final int WAKING_WORK = 100;

  private static final int CROSSING_WORK = 2;

  /**
   * What is left for a command's turn, in the same measure. So plain writes gain nothing from
   * lanes.
   */
  private static final int TURN_WORK = 2;

  /** Bounds what waits for its turn, and what one wrong guess can spoil. */
  private static final int STRETCH_COMMANDS = 2_048;

  private final int count;
  private final boolean eager;
  private final PartitionLearner learner;
  private final LaneCounts counts;
  private final AccessPredictor predictor = new AccessPredictor();
  private final ExecutorService threads;

  /**
   * Takes a learner with a partition for each lane.
   *
   * @param eager whether to run ahead even where that looks slower
   */
  public Lanes(PartitionLearner learner, boolean eager) {
    this.count = learner.parts();
    Limits.check("The node", count, "lanes", MOST);
    this.eager = eager;
    this.learner = learner;
    this.counts = new LaneCounts(count);
    this.threads =
        Executors.newFixedThreadPool(
            Math.min(count, Math.max(2, Runtime.getRuntime().availableProcessors())),
            DeepThread::new);
  }

  /** Any thread may ask. */
  public QueryWire.Lanes report() {
    return counts.report().setKeys(learner.keysPlaced()).build();
  }

  /** Runs the commands, and hands each result over in its turn. */
  void run(List<Task> tasks, Overlay overlay, BiConsumer<Task, Task.Ran> done) {
    List<AccessPredictor.Prediction> guesses = new ArrayList<>();
    for (int i = 0; i <= tasks.size(); i++) {
      AccessPredictor.Prediction guess = i < tasks.size() ? predictor.predict(tasks.get(i)) : null;
      if (guess == null || guess.wide || guesses.size() == STRETCH_COMMANDS) {
        run(tasks.subList(i - guesses.size(), i), guesses, overlay, done);
        guesses.clear();
      }
      if (guess != null && guess.wide) {
        counts.wide();
        done.accept(tasks.get(i), tasks.get(i).run(overlay));
      } else if (guess != null) {
        guesses.add(guess);
      }
    }
    if (learner.endBlock()) {
      predictor.forgive();
      counts.checkpoint();
    }
  }

  private void run(
      List<Task> tasks,
      List<AccessPredictor.Prediction> guesses,
      Overlay overlay,
      BiConsumer<Task, Task.Ran> done) {
    long[] lanesOf = new long[tasks.size()];
    Arrays.setAll(lanesOf, i -> lanesFor(guesses.get(i).keys, i));
    SpeculativeRun[] attempts = new SpeculativeRun[tasks.size()];
    if (count > 1 && !tasks.isEmpty() && (eager || pays(lanesOf, guesses))) {
      Map<Bytes, Workspace.Cell> ahead = new ConcurrentHashMap<>(2 * tasks.size());
      new Schedule(
              lanesOf,
              count,
              threads,
              i -> {
                attempts[i] =
                    new SpeculativeRun(
                        overlay, ahead, key -> (lanesOf[i] >>> learner.partOf(key) & 1) != 0);
                attempts[i].run(tasks.get(i));
              })
          .run();
    }
    for (int i = 0; i < tasks.size(); i++) {
      SpeculativeRun attempt = attempts[i];
      Task.Ran ran = attempt == null ? null : attempt.commit();
      if (attempt != null) {
        counts.attempted(ran != null, attempt.strayed());
      }
      done.accept(tasks.get(i), ran != null ? ran : inTurn(tasks.get(i), guesses.get(i), overlay));
    }
  }

  private Task.Ran inTurn(Task task, AccessPredictor.Prediction guess, Overlay overlay) {
    if (guess.calls.isEmpty()) {
      return task.run(overlay);
    }
    Footprint footprint = new Footprint(overlay);
    Task.Ran ran = task.run(footprint);
    predictor.learn(task, footprint);
    return ran;
  }

  /** Returns the lanes of a command's keys. One without keys takes the lanes in turns. */
  private long lanesFor(List<Bytes> keys, int turn) {
    long lanes = keys.isEmpty() ? 1L << (turn % count) : 0;
    for (Bytes key : keys) {
      int lane = learner.partOf(key);
      lanes |= 1L << lane;
      counts.access(lane);
    }
    counts.command(Long.bitCount(lanes) > 1);
    learner.saw(keys);
    return lanes;
  }

  /** Whether the last lane would end well before a run in order would. */
  private boolean pays(long[] lanesOf, List<AccessPredictor.Prediction> guesses) {
    long[] busyUntil = new long[count];
    long inOrder = 0;
    for (int i = 0; i < lanesOf.length; i++) {
      long start = 0;
      for (long rest = lanesOf[i]; rest != 0; rest &= rest - 1) {
        start = Math.max(start, busyUntil[Long.numberOfTrailingZeros(rest)]);
      }
      long end = start + guesses.get(i).work + (Long.bitCount(lanesOf[i]) - 1L) * CROSSING_WORK;
      for (long rest = lanesOf[i]; rest != 0; rest &= rest - 1) {
        busyUntil[Long.numberOfTrailingZeros(rest)] = end;
      }
      inOrder += guesses.get(i).work;
    }
    return WAKING_WORK
            + (long) TURN_WORK * lanesOf.length
            + LongStream.of(busyUntil).max().orElseThrow()
        < inOrder * 0.9;
  }

  @Override
  public void close() {
    threads.shutdown();
  }
}
