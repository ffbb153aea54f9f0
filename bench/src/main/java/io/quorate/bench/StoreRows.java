package io.quorate.bench;

import static java.util.Objects.requireNonNull;

import io.quorate.cli.load.Workloads;
import io.quorate.protocol.Bytes;
import io.quorate.protocol.Limits;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.state.Entry;
import io.quorate.protocol.state.HeldValue;
import io.quorate.protocol.state.Tally;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.Range;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.Recorder;
import io.quorate.protocol.trie.Trie;
import io.quorate.store.Store;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Overwrites random keys of the store alone in durable blocks, beside IAVL. Keys have 18 bytes, and
 * values 8.
 */
public final class StoreRows {
  private static final int MILLION = 1_000_000;
  private static final int UPDATES = 300_000;
  private static final List<Integer> BLOCKS = List.of(10_000, 1_000);
  private static final int PROOFS = 2_000;

  private final Store store;
  private final int keys;
  private final SplittableRandom random = new SplittableRandom(1);

  private StoreRows(Store store, int keys) {
    this.store = store;
    this.keys = keys;
    store.commit(0, Trie.of(List.of(leaf(0, 0))), Bytes.EMPTY);
    write(keys, 10_000, turn -> turn);
  }

  /** Takes a new folder, and 'iavl' or 'large'. */
  public static void main(String[] arguments) {
    Path folder = Path.of(arguments[0]);
    if (arguments[1].equals("iavl")) {
      besideIavl(folder);
    } else {
      double[] small = rates(folder.resolve("million"), MILLION);
      double[] large = rates(folder.resolve("ten-million"), 10 * MILLION);
      for (int i = 0; i < BLOCKS.size(); i++) {
        Table.atLeast(
            "10,000,000 keys, blocks of " + BLOCKS.get(i) + "; 1,000,000",
            large[i],
            small[i],
            "/s",
            0.5);
      }
    }
  }

  private static void besideIavl(Path folder) {
    Map<String, List<Double>> iavl =
        Programs.baseline(
            "iavl", folder.resolve("iavl"), MILLION, UPDATES, BLOCKS.get(0), BLOCKS.get(1));
    try (Store store = Store.open(folder.resolve("million"))) {
      StoreRows ours = new StoreRows(store, MILLION);
      for (int block : BLOCKS) {
        Table.atLeast(
            "Store, blocks of " + block + "; IAVL",
            ours.rate(block),
            requireNonNull(iavl.get("" + block)).get(0),
            "/s",
            3);
      }
      Table.atMost(
          "Mean proof of a value; the target", ours.proofBytes(key -> key), 800, "bytes", 1);
      Table.atMost(
          "Mean proof of absence; the target",
          ours.proofBytes(key -> key.slice(0, key.size() - 1).append('x').append(0)),
          800,
          "bytes",
          1);
    }
  }

  private static double[] rates(Path folder, int keys) {
    try (Store store = Store.open(folder)) {
      return BLOCKS.stream().mapToDouble(new StoreRows(store, keys)::rate).toArray();
    }
  }

  /** Returns the updates a second, after as many to warm up. */
  private double rate(int block) {
    write(UPDATES, block, turn -> random.nextInt(keys));
    long began = System.nanoTime();
    write(UPDATES, block, turn -> random.nextInt(keys));
    return UPDATES * 1e9 / (System.nanoTime() - began);
  }

  private void write(int count, int block, IntUnaryOperator index) {
    for (int done = 0; done < count; done += block) {
      Store.Version before = store.newest().orElseThrow();
      long height = before.height() + 1;
      List<Leaf> leaves =
          IntStream.range(done, done + block).map(index).mapToObj(i -> leaf(i, height)).toList();
      store.commit(height, before.state().with(leaves, List.of()), Bytes.EMPTY);
    }
  }

  private double proofBytes(UnaryOperator<Bytes> asked) {
    Trie state = store.newest().orElseThrow().state();
    return random
        .ints(PROOFS, 0, keys)
        .map(
            i ->
                Recorder.prove(
                        state, Ranges.of(Range.only(asked.apply(key(i)))), true, Limits.PAGE_LEAVES)
                    .getSerializedSize())
        .average()
        .orElseThrow();
  }

  private Leaf leaf(int index, long height) {
    return new Leaf(
        key(index), new Entry(height, HeldValue.of(Workloads.letters(8)), Tally.NONE).encode());
  }

  private static Bytes key(int index) {
    return KeyPath.parse("bench/" + Long.toString(1_000_000_000_000L + index).substring(1)).key();
  }
}
