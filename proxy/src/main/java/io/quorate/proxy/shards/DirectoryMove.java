package io.quorate.proxy.shards;

import io.quorate.evidence.state.ProvedState;
import io.quorate.protocol.key.KeyPath;
import io.quorate.protocol.light.Shard;
import io.quorate.protocol.state.Locations;
import io.quorate.protocol.state.SystemKeys;
import io.quorate.protocol.trie.Leaf;
import io.quorate.protocol.trie.ProvedPage;
import io.quorate.protocol.trie.Ranges;
import io.quorate.protocol.trie.Recorder;
import io.quorate.protocol.trie.ShownTrie;
import io.quorate.protocol.tx.ShardStep;
import io.quorate.protocol.wire.QueryWire;
import io.quorate.protocol.wire.ShardWire;
import io.quorate.proxy.runtime.Deadline;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Carries a directory that has left one shard to the next. All that it goes by is in the shards'
 * states, so it can begin at any point.
 */
public final class DirectoryMove {
  /**
   * A page is cut after this many bytes of keys and values, so that it fits a step with the longest
   * value.
   */
  private static final int PAGE_BYTES = 100_000;

  private static final long LEAF_FUEL = 8_000;
  private static final long MOST_ERASING = 8_000_000;

  private final StepRelayer relayer;
  private final int source;
  private final KeyPath directory;
  private final Supplier<Deadline> patience;

  /** Takes how long each step may take. */
  public DirectoryMove(
      StepRelayer relayer, int source, KeyPath directory, Supplier<Deadline> patience) {
    this.relayer = relayer;
    this.source = source;
    this.directory = directory;
    this.patience = patience;
  }

  /** Returns something that changes whenever the move gets further. */
  public List<ShardWire.Location> progress() {
    ShardWire.Location leaving = location(source);
    return List.of(leaving, location(leaving.getShard()));
  }

  /** Returns once it has arrived, the map says so, and the source has erased it. */
  public void run() {
    ShardWire.Location leaving = location(source);
    int target = leaving.getShard();
    long epoch = leaving.getEpoch();
    if (!leaving.getMoving() || target == source) {
      return;
    }
    advance(
        target,
        location ->
            location.getEpoch() > epoch || (location.getEpoch() == epoch && !location.getMoving()),
        (location, taken) ->
            receive(
                target,
                location.getEpoch() == epoch ? location : ShardWire.Location.getDefaultInstance(),
                taken));
    advance(
        Shard.FIRST,
        location -> location.getEpoch() >= epoch || location(target).getEpoch() > epoch,
        (location, taken) -> learn(target, Shard.FIRST, 0, taken));
    advance(
        source,
        location -> location.getEpoch() > epoch || !location.getMoving(),
        (location, taken) -> {
          long keys = relayer.newest(source).entry(directory).beneath().valued() + 1;
          // The engine drops bytes that it has seen before.
          return learn(
              target,
              source,
              Math.min(2 * LEAF_FUEL * keys, MOST_ERASING)
                  + Math.floorMod(location.getCursor().hashCode(), 100_000),
              taken);
        });
  }

  private void advance(
      int shard,
      Predicate<ShardWire.Location> done,
      BiFunction<ShardWire.Location, Integer, ShardWire.Step.Builder> step) {
    for (ShardWire.Location location = location(shard);
        !done.test(location);
        location = location(shard)) {
      ShardWire.Location before = location;
      new PendingStep(
              relayer, shard, taken -> step.apply(before, taken).setDirectory(directory.toString()))
          .await(state -> !state.location(directory).equals(before), patience.get());
    }
  }

  private ShardWire.Step.Builder receive(int target, ShardWire.Location arriving, int taken) {
    ProvedState state = relayer.newest(source);
    Ranges rest = Locations.rest(directory, arriving);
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
        .setWork(StepRelayer.work(LEAF_FUEL * count + 8L * cut.getSerializedSize(), taken))
        .addEvidence(
            relayer.evidence(
                state, List.of(state.proof(Locations.standing(directory)), cut), target));
  }

  private ShardWire.Step.Builder learn(int target, int reader, long work, int taken) {
    return ShardStep.Kind.LEARN
        .step()
        .setWork(StepRelayer.work(work, taken))
        .addEvidence(relayer.evidence(target, SystemKeys.location(directory), reader));
  }

  private ShardWire.Location location(int shard) {
    return relayer.newest(shard).location(directory);
  }
}
