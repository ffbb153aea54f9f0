package io.quorate.proxy.shards;

import io.quorate.protocol.shard.Places;
import io.quorate.protocol.shard.Shard;
import io.quorate.protocol.state.KeyPath;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.ProvedPage;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.Recorder;
import io.quorate.protocol.trie.ShownTrie;
import io.quorate.protocol.tx.ShardStep;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.protocol.wire.ShardWire;
import io.quorate.proxy.Snapshot;
import io.quorate.proxy.rpc.Deadline;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Carries a directory that has left one shard to the next. All that it goes by is in the shards'
 * states, so it can begin at any point.
 */
public final class Removal {
  /**
   * A page is cut after this many bytes of keys and values, so that it fits a step with the longest
   * value.
   */
  private static final int PAGE_BYTES = 100_000;

  private static final long LEAF_FUEL = 8_000;
  private static final long MOST_ERASING = 8_000_000;

  private final Courier courier;
  private final int source;
  private final KeyPath directory;
  private final Supplier<Deadline> patience;

  /** Takes how long each step may take. */
  public Removal(Courier courier, int source, KeyPath directory, Supplier<Deadline> patience) {
    this.courier = courier;
    this.source = source;
    this.directory = directory;
    this.patience = patience;
  }

  /** Returns something that changes whenever the move gets further. */
  public List<ShardWire.Place> progress() {
    ShardWire.Place leaving = place(source);
    return List.of(leaving, place(leaving.getShard()));
  }

  /** Returns once it has arrived, the map says so, and the source has erased it. */
  public void run() {
    ShardWire.Place leaving = place(source);
    int target = leaving.getShard();
    long epoch = leaving.getEpoch();
    if (!leaving.getMoving() || target == source) {
      return;
    }
    advance(
        target,
        place -> place.getEpoch() > epoch || (place.getEpoch() == epoch && !place.getMoving()),
        (place, taken) ->
            receive(
                target,
                place.getEpoch() == epoch ? place : ShardWire.Place.getDefaultInstance(),
                taken));
    advance(
        Shard.FIRST,
        place -> place.getEpoch() >= epoch || place(target).getEpoch() > epoch,
        (place, taken) -> learn(target, Shard.FIRST, 0, taken));
    advance(
        source,
        place -> place.getEpoch() > epoch || !place.getMoving(),
        (place, taken) -> {
          long keys = courier.newest(source).entry(directory).beneath().valued() + 1;
          // The engine drops bytes that it has seen before.
          return learn(
              target,
              source,
              Math.min(2 * LEAF_FUEL * keys, MOST_ERASING)
                  + Math.floorMod(place.getCursor().hashCode(), 100_000),
              taken);
        });
  }

  private void advance(
      int shard,
      Predicate<ShardWire.Place> done,
      BiFunction<ShardWire.Place, Integer, ShardWire.Step.Builder> step) {
    for (ShardWire.Place place = place(shard); !done.test(place); place = place(shard)) {
      ShardWire.Place before = place;
      new Errand(
              courier, shard, taken -> step.apply(before, taken).setDirectory(directory.toString()))
          .await(state -> !state.place(directory).equals(before), patience.get());
    }
  }

  private ShardWire.Step.Builder receive(int target, ShardWire.Place arriving, int taken) {
    Snapshot state = courier.newest(source);
    Ranges rest = Places.rest(directory, arriving);
    QueryWire.Proof proof = state.proof(rest);
    ProvedPage page = ProvedPage.verify(state.header().appHash(), rest, proof);
    int count = 0;
    for (long bytes = 0; count < page.leaves().size() && bytes < PAGE_BYTES; count++) {
      Leaf leaf = page.leaves().get(count);
      bytes +=
          (long) leaf.key().size()
              + leaf.record().size()
              + (leaf.attachment() == null ? 0 : page.attachment(leaf).size());
    }
    QueryWire.Proof cut =
        count == page.leaves().size()
            ? proof
            : Recorder.prove(ShownTrie.read(proof), rest, true, count);
    return ShardStep.Kind.RECEIVE
        .step()
        .setWork(Courier.work(LEAF_FUEL * count + 8L * cut.getSerializedSize(), taken))
        .addEvidence(
            courier.evidence(state, List.of(state.proof(Places.standing(directory)), cut), target));
  }

  private ShardWire.Step.Builder learn(int target, int reader, long work, int taken) {
    return ShardStep.Kind.LEARN
        .step()
        .setWork(Courier.work(work, taken))
        .addEvidence(courier.evidence(target, SystemKeys.place(directory), reader));
  }

  private ShardWire.Place place(int shard) {
    return courier.newest(shard).place(directory);
  }
}
