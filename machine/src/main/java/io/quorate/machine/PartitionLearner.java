package io.quorate.machine;

import static java.util.stream.Collectors.toMap;

import io.quorate.machine.partition.Usage;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.key.KeyPath;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Learns which partition each key belongs in. At a checkpoint it adopts the map that it began to
 * make at the one before, and begins the next on a thread of its own. Keys that the map lacks
 * spread by hash. Nothing of this is in consensus.
 */
public final class PartitionLearner {
  /** The keys of a command past this many are not recorded. */
  private static final int GROUP_KEYS = 16;

  /** Of more commands between two checkpoints, an even sample is recorded. */
  private static final int SAMPLES = 16_384;

  private static final int KEYS_REMEMBERED = 65_536;

  private final int parts;
  private final long interval;
  private final Executor background;
  private final Usage<Long> usage = new Usage<>(KEYS_REMEMBERED);
  private final SplittableRandom sampler = new SplittableRandom(0);
  private List<List<Long>> samples = new ArrayList<>();
  private long seen;
  private long blocks;
  private volatile Map<Long, Integer> map = Map.of();

  // Null while it is being made.
  private volatile @Nullable Map<Long, Integer> next = Map.of();

  /**
   * Takes the number of partitions.
   *
   * @param interval how many blocks with transactions lie between checkpoints
   */
  public PartitionLearner(int parts, long interval, Executor background) {
    this.parts = parts;
    this.interval = interval;
    this.background = background;
  }

  /** Returns one that never learns, and keeps to a given map. */
  public static PartitionLearner fixed(int parts, Map<KeyPath, Integer> positions) {
    PartitionLearner learner = new PartitionLearner(parts, Long.MAX_VALUE, Runnable::run);
    learner.map =
        positions.entrySet().stream()
            .collect(toMap(position -> id(position.getKey().key()), Map.Entry::getValue));
    return learner;
  }

  int parts() {
    return parts;
  }

  int keysPlaced() {
    return map.size();
  }

  public int partOf(Bytes key) {
    long id = id(key);
    Integer learned = map.get(id);
    return learned != null ? learned : (int) ((id >>> 32) % parts);
  }

  void saw(List<Bytes> keys) {
    if (parts == 1 || keys.isEmpty()) {
      return;
    }
    long position = ++seen <= SAMPLES ? samples.size() : sampler.nextLong(seen);
    if (position < SAMPLES) {
      List<Long> group = new ArrayList<>(Math.min(keys.size(), GROUP_KEYS));
      for (int i = 0; i < keys.size() && i < GROUP_KEYS; i++) {
        group.add(id(keys.get(i)));
      }
      if (position == samples.size()) {
        samples.add(group);
      } else {
        samples.set((int) position, group);
      }
    }
  }

  /** Returns whether the block was a checkpoint. One whose map is not ready is put off. */
  boolean endBlock() {
    Map<Long, Integer> made = next;
    if (++blocks < interval || made == null) {
      return false;
    }
    map = made;
    next = null;
    List<List<Long>> recent = samples;
    double weight = (double) seen / Math.max(1, recent.size());
    background.execute(
        () -> {
          usage.age();
          recent.forEach(group -> usage.add(group, weight));
          next = usage.partition(parts);
        });
    samples = new ArrayList<>();
    seen = 0;
    blocks = 0;
    return true;
  }

  /** FNV-1a, and a last mix. A key may be long, and two that share a number only share a lane. */
  private static long id(Bytes key) {
    long hash = 0xcbf29ce484222325L;
    for (int i = 0; i < key.size(); i++) {
      hash = (hash ^ key.at(i)) * 0x100000001b3L;
    }
    return (hash ^ hash >>> 29) * 0xbf58476d1ce4e5b9L;
  }
}
