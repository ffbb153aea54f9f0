package io.quorate.bench;

import io.quorate.protocol.ByteWriter;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.Recorder;
import io.quorate.protocol.trie.Trie;
import io.quorate.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Overwrites random keys in blocks of 1,000, and prints what that cost. Keys have 18 bytes, and
 * values 8. It calls only what the first release has too, so that it also runs on that one's jar.
 */
public final class StoreProbe {
  private static final int BLOCK = 1_000;
  private static final int UPDATES = 600_000;
  private static final int READS = 20_000;

  private final @Nullable Store store;
  private final int keys;
  private final SplittableRandom random = new SplittableRandom(1);
  private Trie state = Trie.of(List.of(new Leaf(key(0), Bytes.EMPTY)));
  private long height;

  private StoreProbe(@Nullable Store store, int keys) {
    this.store = store;
    this.keys = keys;
  }

  /** Takes a number of keys, and a new folder. Without one, the trie stays in memory. */
  public static void main(String[] arguments) throws IOException {
    try (Store store = arguments.length > 1 ? Store.open(Path.of(arguments[1])) : null) {
      new StoreProbe(store, Integer.parseInt(arguments[0])).run();
    }
  }

  private void run() throws IOException {
    write(keys, 10 * BLOCK, turn -> turn);
    write(UPDATES, BLOCK, turn -> random.nextInt(keys));
    long written = bytesWritten();
    long cpu = cpuNanos();
    long began = System.nanoTime();
    write(UPDATES, BLOCK, turn -> random.nextInt(keys));
    System.out.println("rate " + UPDATES * 1e9 / (System.nanoTime() - began));
    System.out.println("cpuRate " + UPDATES * 1e9 / (cpuNanos() - cpu));
    System.out.println("bytes " + (bytesWritten() - written) / UPDATES);
    if (store != null) {
      readOldHeights(store);
      long[] nanos = readOldHeights(store);
      System.out.println("oldRead " + nanos[READS * 99 / 100] / 1e3);
      System.out.println(
          "proof "
              + random.ints(READS, 0, keys).map(i -> proofBytes(state, i)).average().orElseThrow());
    }
  }

  private void write(int count, int block, IntUnaryOperator index) {
    for (int done = 0; done < count; done += block) {
      height++;
      state =
          state.with(
              IntStream.range(done, done + block).map(index).mapToObj(this::leaf).toList(),
              List.of());
      if (store != null) {
        store.commit(height, state, Bytes.EMPTY);
        state = store.newest().orElseThrow().state();
      }
    }
  }

  /** Returns the times of proofs at random heights of the measured span, sorted. */
  private long[] readOldHeights(Store from) {
    long[] nanos = new long[READS];
    for (int i = 0; i < READS; i++) {
      long began = System.nanoTime();
      var unused =
          proofBytes(
              from.at(height - random.nextInt(UPDATES / BLOCK)).orElseThrow().state(),
              random.nextInt(keys));
      nanos[i] = System.nanoTime() - began;
    }
    Arrays.sort(nanos);
    return nanos;
  }

  private static int proofBytes(Trie trie, int index) {
    return Recorder.prove(trie, Ranges.of(Range.only(key(index))), true, Limits.PAGE_LEAVES)
        .getSerializedSize();
  }

  private Leaf leaf(int index) {
    Bytes value = Bytes.utf8("v" + random.nextInt(1_000_000, 10_000_000));
    return new Leaf(key(index), new ByteWriter().u8(1).varint(height).sized(value).toBytes());
  }

  private static Bytes key(int index) {
    return Bytes.utf8("\2bench\1" + Long.toString(1_000_000_000_000L + index).substring(1) + "\0");
  }

  private static long cpuNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }

  /** Counts the database's log as well as its tables. */
  private static long bytesWritten() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/io")).stream()
        .filter(line -> line.startsWith("wchar: "))
        .mapToLong(line -> Long.parseLong(line.substring("wchar: ".length())))
        .sum();
  }
}
